tilemul_add_library(mock_nvml MODULE mock_nvml.cpp)
tilemul_add_library(mock_new_nvml MODULE mock_nvml.cpp)
target_compile_definitions(mock_new_nvml PRIVATE WITHOUT_DEPRECATED)

tilemul_add_app_test(machine energy_test.cpp host_test.cpp interference_test.cpp memory_test.cpp sensors_test.cpp topology_test.cpp)
target_link_libraries(machine_test PRIVATE tilemul_machine ${TILEMUL_HWLOC_LIBRARY})
target_include_directories(machine_test SYSTEM PRIVATE ${TILEMUL_HWLOC_INCLUDE_DIR})
add_dependencies(machine_test mock_nvml mock_new_nvml)
