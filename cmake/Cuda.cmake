# Enables the CUDA language for the GPU that Kokkos was built for, and sets
# tilemul_cuda_arch to its compute capability, such as 90, and tilemul_cuda_version to the
# toolkit's, such as 12040.

if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA" OR Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE)
  message(FATAL_ERROR "tilemul cannot use a Kokkos that was built with CUDA as a CMake language: "
    "build Kokkos with -DKokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE=OFF (in Spack, ~cmake_lang)")
endif()

get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
if(kokkos_options MATCHES "sm_([0-9]+)")
  set(tilemul_cuda_arch ${CMAKE_MATCH_1})
elseif("${Kokkos_CUDA_ARCHITECTURES};${CMAKE_CUDA_ARCHITECTURES}" MATCHES "([0-9]+)")
  set(tilemul_cuda_arch ${CMAKE_MATCH_1})
else()
  message(FATAL_ERROR "Kokkos does not say which GPU it is for: set CMAKE_CUDA_ARCHITECTURES")
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${tilemul_cuda_arch})
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # Kokkos links one
enable_language(CUDA)
string(REGEX MATCH "^([0-9]+)\\.([0-9]+)" version ${CMAKE_CUDA_COMPILER_VERSION})
math(EXPR tilemul_cuda_version "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
