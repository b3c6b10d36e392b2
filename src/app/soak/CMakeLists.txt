tilemul_add_library(tilemul_soak STATIC soaker.cpp)
target_link_libraries(tilemul_soak PUBLIC tilemul_study)
# Only the calls that it makes are timed.
target_compile_options(tilemul_soak PRIVATE -O1)
