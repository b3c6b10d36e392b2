tilemul_add_test_objects(core_test_objects
  core/check_test.cpp
  core/half_test.cpp
  core/overlap_test.cpp
  core/plan_cache_test.cpp
  core/problem_test.cpp
  core/tile_grid_test.cpp
  cuda/planner_test.cpp
  cuda/schedule_test.cpp)
tilemul_add_executable(core_test)
target_link_libraries(core_test PRIVATE core_test_objects tilemul_core GTest::gtest_main)
add_test(NAME library.core COMMAND core_test)

if(tilemul_cuda_arch)
  tilemul_add_executable(devices_test cuda/devices_test.cpp)
  target_link_libraries(devices_test PRIVATE tilemul GTest::gtest_main)
  add_test(NAME library.devices COMMAND devices_test)

  add_test(NAME library.cmake_language COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR}
    -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/cmake_language -DKokkos_DIR=${Kokkos_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DKokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE=ON)
  set_tests_properties(library.cmake_language PROPERTIES
    PASS_REGULAR_EXPRESSION "built with CUDA as a CMake[ \n]+language")
endif()

tilemul_add_library(kokkos_test_main OBJECT support/main.cpp)
target_include_directories(kokkos_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kokkos_test_main PUBLIC tilemul GTest::gmock GTest::gtest)

# The oracle multiplies matrices, so it is optimised, unlike the tests.
tilemul_add_library(oracle OBJECT support/oracle.cpp)
target_include_directories(oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests)
tilemul_exempt_from_sanitizers(oracle)

tilemul_add_test_objects(kernels_test_objects
  cuda/gemv_test.cpp
  cuda/guarded_test.cpp
  cuda/limbs_test.cpp
  cuda/reduce_test.cpp
  cuda/repeat_test.cpp
  cuda/residues_test.cpp
  kernels/batch_test.cpp
  kernels/contract_test.cpp
  kernels/options_test.cpp
  kernels/property_test.cpp
  support/subjects.cpp)
tilemul_add_executable(kernels_test support/backends.cpp)
target_link_libraries(kernels_test PRIVATE kernels_test_objects oracle kokkos_test_main)
add_test(NAME library.kernels COMMAND kernels_test)

if("Threads" IN_LIST tilemul_spaces) # which would start with one thread
  set_tests_properties(library.kernels PROPERTIES ENVIRONMENT KOKKOS_NUM_THREADS=2)
endif()

# nvcc would compile the kernels for a GPU, where a team of host threads does not exist.
if(NOT tilemul_cuda_arch AND NOT "HIP" IN_LIST tilemul_spaces)
  find_package(Threads REQUIRED)
  tilemul_add_executable(thin_test thin/simulated_test.cpp)
  target_compile_options(thin_test PRIVATE -O1)
  target_link_libraries(thin_test PRIVATE oracle tilemul GTest::gtest_main Threads::Threads)
  add_test(NAME library.thin COMMAND thin_test)
endif()

add_subdirectory(cpu)
add_subdirectory(offload)
add_subdirectory(interface)
