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

tilemul_add_test_objects(blas_gpu_test_objects gpu_test.cpp)
target_link_libraries(blas_gpu_test_objects PUBLIC OpenMP::OpenMP_CXX)
tilemul_add_executable(blas_gpu_test)
target_link_libraries(blas_gpu_test PRIVATE
  blas_gpu_test_objects oracle tilemul_core tilemul_blas GTest::gtest_main)
add_test(NAME blas.gpu COMMAND blas_gpu_test)
if(tilemul_cuda_arch)
  target_compile_definitions(blas_gpu_test_objects PRIVATE TILEMUL_NEEDS_GPU)
else()
  # A folder with a copy of the library, and beside it a module that offloads to the host.
  set(stand_in $<TARGET_FILE_DIR:tilemul_blas>/stand_in)
  tilemul_add_gpu_module(blas_stand_in)
  set_target_properties(blas_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${stand_in})
  add_dependencies(blas_gpu_test blas_stand_in)
  add_custom_command(TARGET blas_gpu_test POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy
    $<TARGET_FILE:tilemul_blas> ${stand_in}/$<TARGET_SONAME_FILE_NAME:tilemul_blas>)
  set_target_properties(blas_gpu_test PROPERTIES BUILD_RPATH ${stand_in})
endif()

set_target_properties(blas_test blas_gpu_test blas_kokkos_test PROPERTIES BUILD_RPATH_USE_ORIGIN ON)

foreach(check exports preload numpy xblat3s xblat3d xblat3c xblat3z
  xscblat3 xdcblat3 xccblat3 xzcblat3)
  add_test(NAME blas.${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/outside_test.sh $<TARGET_FILE:tilemul_blas> ${check})
  set_tests_properties(blas.${check} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
