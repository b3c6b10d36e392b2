# Configures only if CMake finds a working Kokkos, with the backends in
# WANTED_DEVICES, and Kokkos Kernels. The scripts ask this before they build
# their own.
cmake_minimum_required(VERSION 3.22)
project(kokkos_probe LANGUAGES CXX)

find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
list(TRANSFORM Kokkos_DEVICES REPLACE PTHREAD THREADS) # its name in Kokkos 3.4
foreach(device IN LISTS WANTED_DEVICES)
  if(NOT device IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no ${device} backend")
  endif()
endforeach()
if(WANTED_DEVICES STREQUAL "SERIAL" AND NOT Kokkos_DEVICES STREQUAL "SERIAL")
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has more than Serial")
endif()
foreach(device CUDA HIP SYCL)
  if(device IN_LIST Kokkos_DEVICES AND NOT device IN_LIST WANTED_DEVICES)
    message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} cannot start without a GPU")
  endif()
endforeach()

# Generating a target exposes broken imported ones, such as Debian's.
file(WRITE ${PROJECT_BINARY_DIR}/probe.cpp "int main() {}\n")
add_executable(probe ${PROJECT_BINARY_DIR}/probe.cpp)
target_link_libraries(probe Kokkos::kokkos Kokkos::kokkoskernels)
