tilemul_add_test_objects(distribution_test_objects distribution_test.cpp)
tilemul_add_executable(distribution_test)
target_link_libraries(distribution_test PRIVATE
  distribution_test_objects process_support tilemul_support GTest::gtest_main)
add_test(NAME app.distribution COMMAND distribution_test)

if(NOT TILEMUL_ENABLE_SCALAPACK)
  add_test(NAME app.distributed COMMAND sh -c "echo 'skipped: no ScaLAPACK in this build'; exit 77")
  set_tests_properties(app.distributed PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

tilemul_add_library(faulty_pblas MODULE faulty_pblas.cpp)
target_link_libraries(faulty_pblas PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})

find_package(nlohmann_json REQUIRED)
tilemul_add_test_objects(distributed_test_objects distributed_test.cpp)
target_link_libraries(distributed_test_objects PRIVATE nlohmann_json::nlohmann_json)
tilemul_add_executable(distributed_test)
target_link_libraries(distributed_test PRIVATE
  distributed_test_objects io_support process_support GTest::gtest_main)
add_dependencies(distributed_test faulty_pblas tilemul_distributed_program)

set(private_mpi ${CMAKE_CURRENT_SOURCE_DIR}/private_mpi.sh ${MPIEXEC_EXECUTABLE})
add_test(NAME app.distributed COMMAND ${private_mpi} $<TARGET_FILE:distributed_test>)
foreach(precision s d c z)
  add_test(NAME blas.${precision}pb3tst COMMAND ${private_mpi}
    ${CMAKE_CURRENT_SOURCE_DIR}/pblas_tester.sh $<TARGET_FILE:tilemul_blas> ${precision})
endforeach()
set_tests_properties(app.distributed blas.spb3tst blas.dpb3tst blas.cpb3tst blas.zpb3tst PROPERTIES
  SKIP_RETURN_CODE 77 TIMEOUT 600)
