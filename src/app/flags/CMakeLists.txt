find_package(CLI11 REQUIRED)

tilemul_add_library(tilemul_flags OBJECT library_failures.cpp main.cpp values.cpp)
target_link_libraries(tilemul_flags PUBLIC tilemul_results PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
# Optimising CLI11 takes a minute and saves microseconds.
target_compile_options(tilemul_flags PRIVATE -O0)
# This file's `#undef _FILE_OFFSET_BITS` must come before every header.
set_source_files_properties(library_failures.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
