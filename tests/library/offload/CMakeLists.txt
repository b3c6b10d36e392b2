find_package(Threads REQUIRED)

# Planning and scheduling are plain C++, so their tests need no Kokkos.
tilemul_add_test_objects(offload_test_objects graph_test.cpp pipeline_test.cpp thread_pool_test.cpp
  tiling_test.cpp)
tilemul_add_executable(offload_test)
target_link_libraries(offload_test PRIVATE
  offload_test_objects oracle tilemul_core tilemul_offload GTest::gtest_main Threads::Threads)
add_test(NAME library.offload COMMAND offload_test)

tilemul_add_test_objects(offload_spaces_test_objects spaces_test.cpp)
tilemul_add_executable(offload_spaces_test spaces.cpp)
target_link_libraries(offload_spaces_test PRIVATE
  offload_spaces_test_objects oracle kokkos_test_main Threads::Threads)
add_test(NAME library.offload.spaces COMMAND offload_spaces_test)
