tilemul_add_test_objects(multiply_test_objects
  files_test.cpp
  fixture.cpp
  labels_test.cpp
  multiply_test.cpp
  precision_test.cpp)
tilemul_add_executable(multiply_test)
target_link_libraries(multiply_test PRIVATE
  multiply_test_objects io_support process_support GTest::gtest_main)
add_test(NAME app.multiply COMMAND multiply_test)

# Debian's NumPy belongs to the system's Python, which need not be the first on the path.
find_program(TILEMUL_NUMPY_PYTHON python3 HINTS /usr/bin DOC "A Python with NumPy and SciPy")
if(TILEMUL_NUMPY_PYTHON)
  add_test(NAME app.numpy COMMAND ${TILEMUL_NUMPY_PYTHON}
    ${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py $<TARGET_FILE:tilemul_program>)
  set_tests_properties(app.numpy PROPERTIES SKIP_RETURN_CODE 77)
endif()
