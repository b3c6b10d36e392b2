find_package(OpenMP REQUIRED COMPONENTS CXX)

tilemul_add_test_objects(blas_test_objects process_test.cpp routines_test.cpp)
target_link_libraries(blas_test_objects PUBLIC OpenMP::OpenMP_CXX)
tilemul_add_executable(blas_test)
target_link_libraries(blas_test PRIVATE
  blas_test_objects oracle tilemul_core tilemul_blas GTest::gtest_main)
add_test(NAME blas.routines COMMAND blas_test)

tilemul_add_executable(blas_kokkos_test kokkos_test.cpp)
target_include_directories(blas_kokkos_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(blas_kokkos_test PRIVATE
  oracle tilemul_core tilemul_blas Kokkos::kokkos GTest::gtest_main)
add_test(NAME blas.with_kokkos COMMAND blas_kokkos_test)

set_target_properties(blas_test blas_kokkos_test PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

foreach(check exports numpy xblat3s xblat3d xscblat3 xdcblat3)
  add_test(NAME blas.${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside_test.sh $<TARGET_FILE:tilemul_blas> ${check})
  set_tests_properties(blas.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
