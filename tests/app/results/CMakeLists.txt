# Under lib/, so that a copy of the build's bin/ and lib/ has it.
configure_file(fixtures/format1.jsonl ${PROJECT_BINARY_DIR}/lib/fixtures/format1.jsonl COPYONLY)

tilemul_add_app_test(results results_file_test.cpp)
