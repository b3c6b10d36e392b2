# Built as a user would build them, without the project's own CMake functions.

add_executable(release_api_test api_test.cpp headers.cpp)
target_link_libraries(release_api_test PRIVATE tilemul::tilemul)
add_test(NAME release.api COMMAND release_api_test)

if(TARGET tilemul::blas)
  add_executable(release_blas_test blas_test.cpp)
  target_link_libraries(release_blas_test PRIVATE tilemul::blas)
  set_target_properties(release_blas_test PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_test(NAME release.blas COMMAND release_blas_test)
  add_test(NAME release.blas_verbose COMMAND release_blas_test)
  set_tests_properties(release.blas_verbose PROPERTIES
    ENVIRONMENT TILEMUL_VERBOSE=1 PASS_REGULAR_EXPRESSION "cblas_dsyrk m=3 n=3 k=5 ")
endif()

if(TARGET tilemul_program)
  find_package(Python3 3.7 QUIET COMPONENTS Interpreter)
  set(mpi_arguments)
  if(TILEMUL_ENABLE_MPI AND MPIEXEC_EXECUTABLE)
    list(APPEND mpi_arguments --mpiexec ${MPIEXEC_EXECUTABLE})
  endif()
  if(TARGET tilemul_distributed_program)
    list(APPEND mpi_arguments --distributed)
  endif()
  foreach(part commands files results ranks)
    if(Python3_Interpreter_FOUND)
      add_test(NAME release.${part} COMMAND ${Python3_EXECUTABLE} -B
        ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.py $<TARGET_FILE:tilemul_program>
        ${mpi_arguments})
    else()
      add_test(NAME release.${part} COMMAND sh -c "echo 'skipped: no Python'; exit 77")
    endif()
    set_tests_properties(release.${part} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endif()
