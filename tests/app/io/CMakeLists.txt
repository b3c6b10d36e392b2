find_package(ZLIB REQUIRED)

tilemul_add_test_objects(io_support support.cpp)
target_link_libraries(io_support PUBLIC tilemul_io ZLIB::ZLIB)

tilemul_add_test_objects(io_test_objects
  mtx_test.cpp
  npy_test.cpp
  round_trip_test.cpp
  samples_test.cpp
  streaming_test.cpp
  table_doubt_test.cpp
  table_test.cpp)
tilemul_add_executable(io_test)
target_link_libraries(io_test PRIVATE io_test_objects io_support process_support GTest::gtest_main)
add_test(NAME app.io COMMAND io_test)
