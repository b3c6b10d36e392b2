# Under lib/, so that a copy of the build's bin/ and lib/ has it.
foreach(file format1.jsonl format2.jsonl)
  configure_file(fixtures/${file} ${PROJECT_BINARY_DIR}/lib/fixtures/${file} COPYONLY)
endforeach()

tilemul_add_app_test(results results_file_test.cpp)
