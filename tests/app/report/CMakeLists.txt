tilemul_add_app_test(report diff_test.cpp report_command_test.cpp report_test.cpp)
