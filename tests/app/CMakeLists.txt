# For tests that run the program as a process.
tilemul_add_test_objects(process_support support/process.cpp)
add_dependencies(process_support tilemul_program)

add_subdirectory(cluster)
add_subdirectory(compare)
add_subdirectory(io)
add_subdirectory(layers)
add_subdirectory(machine)
add_subdirectory(product)
add_subdirectory(distributed)
