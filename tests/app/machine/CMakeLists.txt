tilemul_add_library(mock_nvml MODULE mock_nvml.cpp)

tilemul_add_app_test(machine energy_test.cpp memory_test.cpp sensors_test.cpp topology_test.cpp)
target_link_libraries(machine_test PRIVATE tilemul_machine)
add_dependencies(machine_test mock_nvml)
