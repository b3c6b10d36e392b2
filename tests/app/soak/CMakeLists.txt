tilemul_add_app_test(soak soak_test.cpp)
add_dependencies(soak_test faulty_node)
