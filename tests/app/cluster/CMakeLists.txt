tilemul_add_library(faulty_node MODULE faulty_node.cpp)
target_link_libraries(faulty_node PRIVATE ${CMAKE_DL_LIBS})

tilemul_add_test_objects(cluster_test_objects parts_test.cpp ranks_test.cpp)
tilemul_add_executable(cluster_test)
target_link_libraries(cluster_test PRIVATE
  cluster_test_objects compare_support process_support tilemul_cluster tilemul_report
  GTest::gtest_main)
add_dependencies(cluster_test faulty_node)
add_test(NAME app.cluster COMMAND cluster_test --gtest_filter=-Ranks.*)

if(TILEMUL_ENABLE_MPI)
  add_test(NAME app.ranks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../distributed/private_mpi.sh
    ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:cluster_test> --gtest_filter=Ranks.*)
else()
  add_test(NAME app.ranks COMMAND sh -c "echo 'skipped: no MPI in this build'; exit 77")
endif()
set_tests_properties(app.ranks PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
