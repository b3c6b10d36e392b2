# A stand-in for the BLAS that the program finds at run time.
tilemul_add_library(mock_blas MODULE mock_blas.cpp)
# Under lib/, so that a copy of the build's bin/ and lib/ has it.
configure_file(fixtures/format1.jsonl ${PROJECT_BINARY_DIR}/lib/fixtures/format1.jsonl COPYONLY)

tilemul_add_test_objects(results_test_objects
  diff_test.cpp
  report_command_test.cpp
  report_test.cpp
  results_file_test.cpp
  sampling_test.cpp)
tilemul_add_test_objects(compare_test_objects
  batch_test.cpp
  fairness_test.cpp
  presets_test.cpp
  sweep_test.cpp
  transfers_test.cpp
  usage_test.cpp)
tilemul_add_test_objects(compare_support support.cpp)
tilemul_add_test_objects(validation_test_objects validation_test.cpp)

foreach(name IN ITEMS results compare validation)
  tilemul_add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE
    ${name}_test_objects compare_support process_support tilemul_report tilemul_study GTest::gtest_main)
  add_dependencies(${name}_test mock_blas)
  add_test(NAME app.${name} COMMAND ${name}_test)
endforeach()
target_link_libraries(validation_test PRIVATE tilemul_backends)

if("SERIAL" IN_LIST Kokkos_DEVICES)
  tilemul_add_executable(access_model_test access_model_test.cpp)
  target_link_libraries(access_model_test PRIVATE kokkos_test_main tilemul)
  target_compile_options(access_model_test PRIVATE -O0)
  add_test(NAME app.access_model COMMAND access_model_test)
endif()
