# Builds mistakes.cxx, and expects an error with each sentence that its comments give.

execute_process(COMMAND ${CMAKE_COMMAND} --build ${build_dir} --target mistakes
  OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCHALL "error[^\n]*" errors "${output}")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/mistakes.cxx comments REGEX "// (tilemul|Cuda only|New)")
foreach(comment IN LISTS comments)
  string(REGEX REPLACE "^ *// (Cuda only: )?" "" sentence "${comment}")
  string(FIND "${errors}" "${sentence}" place)
  if(place EQUAL -1 AND (with_cuda OR NOT comment MATCHES "Cuda only"))
    message(FATAL_ERROR "No error says '${sentence}':\n${output}")
  endif()
endforeach()
