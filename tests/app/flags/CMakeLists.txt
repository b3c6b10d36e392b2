tilemul_add_library(failing_blas MODULE failing_blas.cpp)

tilemul_add_app_test(flags limits_test.cpp streams_test.cpp)
add_dependencies(flags_test failing_blas)
