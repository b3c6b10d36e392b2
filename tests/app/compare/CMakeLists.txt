# A stand-in for the BLAS that the program finds at run time.
tilemul_add_library(mock_blas MODULE mock_blas.cpp)

tilemul_add_app_test(compare
  batch_test.cpp
  fairness_test.cpp
  presets_test.cpp
  sweep_test.cpp
  transfers_test.cpp
  usage_test.cpp)
add_dependencies(compare_test mock_blas)
