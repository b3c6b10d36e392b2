find_package(nlohmann_json REQUIRED)

tilemul_add_library(tilemul_results STATIC case.cpp csv.cpp jsonl.cpp limits.cpp records.cpp)
target_link_libraries(tilemul_results PUBLIC tilemul_support PRIVATE nlohmann_json::nlohmann_json)
# None of it is timed.
target_compile_options(tilemul_results PRIVATE -O1)
