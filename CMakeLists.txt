cmake_minimum_required(VERSION 3.22)
project(tilemul VERSION 0.1.0 DESCRIPTION "Dense matrix multiplication for Kokkos" LANGUAGES CXX)

option(TILEMUL_ENABLE_APP "Build the tilemul program" ${PROJECT_IS_TOP_LEVEL})
option(TILEMUL_ENABLE_BLAS "Build libtilemul_blas" ${PROJECT_IS_TOP_LEVEL})
option(TILEMUL_ENABLE_TESTS "Build the tests" OFF)
option(TILEMUL_ENABLE_BENCHMARKS "Build the benchmarks" OFF)
option(TILEMUL_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()
set(CMAKE_CXX_EXTENSIONS OFF) # nvcc_wrapper takes no -std=gnu++

include(GNUInstallDirs)
include(cmake/Targets.cmake)

# Unless Kokkos is built in the same tree, its list of backends comes from its package.
if(NOT TARGET kokkoscore AND NOT (TARGET Kokkos::kokkos AND DEFINED Kokkos_DEVICES))
  find_package(Kokkos REQUIRED)
endif()
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "tilemul needs Kokkos 3.4 or later, but found ${Kokkos_VERSION}")
endif()

include(cmake/Instances.cmake)
if(NOT tilemul_spaces)
  message(FATAL_ERROR "tilemul needs a Kokkos with Serial, OpenMP, Threads, Cuda, HIP or SYCL, "
    "not '${Kokkos_DEVICES}'")
endif()
if("Cuda" IN_LIST tilemul_spaces)
  include(cmake/Cuda.cmake)
endif()
tilemul_write_config()

# What users run or link, as opposed to tests and benchmarks.
add_custom_target(tilemul_products)

add_subdirectory(src/tilemul)
if(TILEMUL_ENABLE_BLAS)
  add_subdirectory(src/blas)
endif()
include(cmake/Package.cmake)

if(TILEMUL_ENABLE_APP)
  tilemul_require_signatures("The program, which validates in f64," f64)
  if(f16 IN_LIST tilemul_signatures OR bf16 IN_LIST tilemul_signatures)
    tilemul_require_signatures("With f16 or bf16, the program" f32)
  endif()
  if(i8 IN_LIST tilemul_signatures)
    tilemul_require_signatures("With i8, the program" i32)
  endif()
  include(cmake/Mpi.cmake)
  add_subdirectory(src/app)
endif()

if(TILEMUL_ENABLE_TESTS)
  tilemul_require_signatures(TILEMUL_ENABLE_TESTS ${tilemul_all_signatures})
  enable_testing()
  add_subdirectory(tests)
endif()

if(TILEMUL_ENABLE_BENCHMARKS)
  tilemul_require_signatures(TILEMUL_ENABLE_BENCHMARKS ${tilemul_all_signatures})
  add_subdirectory(benchmarks)
endif()
