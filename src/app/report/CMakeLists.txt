# Text is cheap to make and slow to optimise.
add_compile_options(-O1)
# Recent versions of Clang warn about the inside of libstdc++ 12's std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-deprecated-declarations>)

add_subdirectory(render)   # how a report is drawn
add_subdirectory(sections) # what it says

tilemul_add_library(tilemul_report STATIC console.cpp dot.cpp outputs.cpp)
target_link_libraries(tilemul_report PUBLIC tilemul_report_sections)
