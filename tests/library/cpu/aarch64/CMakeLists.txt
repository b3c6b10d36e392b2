# The drivers' tests as a project of their own, which needs no Kokkos, for `run` to cross-compile.
cmake_minimum_required(VERSION 3.22)
project(tilemul_aarch64 LANGUAGES CXX)

cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../../..)
set(TILEMUL_WARNINGS_AS_ERRORS ON)
include(${PROJECT_SOURCE_DIR}/cmake/Targets.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Instances.cmake)
tilemul_write_config()
add_subdirectory(${PROJECT_SOURCE_DIR}/src/tilemul/cpu cpu)
target_compile_options(tilemul_cpu PRIVATE -O2)

set(googletest /usr/src/googletest/googletest) # Debian ships its source
tilemul_add_executable(drivers_test
  ../batches_test.cpp
  ../drivers_test.cpp
  ../../support/oracle.cpp
  ${PROJECT_SOURCE_DIR}/src/tilemul/core/problem.cpp
  ${googletest}/src/gtest-all.cc
  ${googletest}/src/gtest_main.cc)
set_source_files_properties(../../support/oracle.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(drivers_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(drivers_test SYSTEM PRIVATE ${googletest} ${googletest}/include)
target_link_libraries(drivers_test PRIVATE tilemul_cpu)

# Emulation is slow, so the tests run in shards. A shard fails if it skips a test or finds none.
enable_testing()
set(shards 6)
math(EXPR last "${shards} - 1")
foreach(shard RANGE ${last})
  add_test(NAME neon.${shard} COMMAND drivers_test --gtest_filter=*/neon)
  set_tests_properties(neon.${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard}"
    FAIL_REGULAR_EXPRESSION "SKIPPED|Running 0 tests")
endforeach()
