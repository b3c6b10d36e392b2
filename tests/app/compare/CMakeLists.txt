# A stand-in for the BLAS that the program finds at run time.
tilemul_add_library(mock_blas MODULE mock_blas.cpp)

tilemul_add_app_test(compare
  acceptance_test.cpp
  batch_test.cpp
  batched_products_test.cpp
  fairness_test.cpp
  narrow_types_test.cpp
  presets_test.cpp
  sweep_test.cpp
  terminal_test.cpp
  transfers_test.cpp
  trust_test.cpp
  usage_test.cpp)
add_dependencies(compare_test mock_blas)

# A Kokkos Tool that logs products, and can slow them.
tilemul_add_library(product_log MODULE product_log.cpp)
add_dependencies(compare_test product_log)

find_package(Python3 3.7 QUIET COMPONENTS Interpreter)
if(Python3_Interpreter_FOUND)
  add_test(NAME app.reframe COMMAND ${Python3_EXECUTABLE} -B
    ${CMAKE_CURRENT_SOURCE_DIR}/reframe_test.py $<TARGET_FILE:tilemul_program>)
else()
  add_test(NAME app.reframe COMMAND sh -c "echo 'skipped: no Python'; exit 77")
endif()
set_tests_properties(app.reframe PROPERTIES SKIP_RETURN_CODE 77)
