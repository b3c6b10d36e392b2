tilemul_add_test_objects(multiply_test_objects
  files_test.cpp
  fixture.cpp
  multiply_test.cpp
  precision_test.cpp)
tilemul_add_executable(multiply_test)
target_link_libraries(multiply_test PRIVATE
  multiply_test_objects io_support process_support GTest::gtest_main)
add_test(NAME app.multiply COMMAND multiply_test)
