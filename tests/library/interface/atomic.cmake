# Builds atomic.cxx afresh, and counts its warnings.

file(REMOVE ${object})
execute_process(COMMAND ${CMAKE_COMMAND} --build ${build_dir} --target atomic
  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL "atomic.cxx[:(][0-9]+[^\n]*warning[^\n]*C has the Atomic trait" warnings "${output}")
list(TRANSFORM warnings REPLACE "^atomic.cxx.([0-9]+).*" "\\1")
list(REMOVE_DUPLICATES warnings)
if(failed OR NOT warnings STREQUAL "9;10;11")
  message(FATAL_ERROR "Lines 9 to 11 should compile with a warning each:\n${output}")
endif()
