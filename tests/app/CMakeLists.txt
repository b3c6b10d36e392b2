# For tests that run the program as a process, and for those that also read or make up results.
tilemul_add_test_objects(process_support support/process.cpp)
add_dependencies(process_support tilemul_program)
tilemul_add_test_objects(compare_support compare/support.cpp)

# Makes the executable NAME_test from the sources, and the test app.NAME.
function(tilemul_add_app_test name)
  tilemul_add_test_objects(${name}_test_objects ${ARGN})
  tilemul_add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE
    ${name}_test_objects compare_support process_support tilemul_report GTest::gtest_main)
  add_test(NAME app.${name} COMMAND ${name}_test)
endfunction()

# Each tests the folder of src/app that has its name, apart from compare/ and layers/.
add_subdirectory(cluster)
add_subdirectory(compare)
add_subdirectory(flags)
add_subdirectory(io)
add_subdirectory(layers)
add_subdirectory(machine)
add_subdirectory(product)
add_subdirectory(report)
add_subdirectory(results)
add_subdirectory(soak)
add_subdirectory(study)
add_subdirectory(validation)
add_subdirectory(distributed)
