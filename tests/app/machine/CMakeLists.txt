tilemul_add_library(mock_nvml MODULE mock_nvml.cpp)

tilemul_add_test_objects(machine_test_objects
  energy_test.cpp
  memory_test.cpp
  sensors_test.cpp
  topology_test.cpp)
tilemul_add_executable(machine_test)
target_link_libraries(machine_test PRIVATE
  machine_test_objects compare_support process_support tilemul_machine tilemul_report
  GTest::gtest_main)
add_dependencies(machine_test mock_nvml)
add_test(NAME app.machine COMMAND machine_test)
