# A project of its own, which needs Clang and no Kokkos. See ./run.
cmake_minimum_required(VERSION 3.22)
project(tilemul_fuzz LANGUAGES CXX)

find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

set(CMAKE_CXX_STANDARD 17)
set(src ${PROJECT_SOURCE_DIR}/../../src)
# The readers need the table of signatures, but no kernel is built.
configure_file(${src}/tilemul/core/config.hpp.in include/tilemul/core/config.hpp)
include_directories(${src} ${PROJECT_SOURCE_DIR}/.. ${PROJECT_BINARY_DIR}/include)
add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS ${src}/app/io/*.cpp)
add_library(matrix_checks STATIC matrix_checks.cpp ${io_sources} ${src}/app/support/text.cpp)
target_link_libraries(matrix_checks PUBLIC FastFloat::fast_float fmt::fmt ZLIB::ZLIB)
foreach(target encoding mtx npy table)
  add_executable(${target}_fuzzer ${target}_fuzzer.cpp)
  target_link_libraries(${target}_fuzzer PRIVATE matrix_checks)
endforeach()

file(GLOB report_sources CONFIGURE_DEPENDS ${src}/app/report/*/*.cpp ${src}/app/results/*.cpp)
add_library(report STATIC ${report_sources}
  ${src}/app/study/sampling.cpp ${src}/app/support/text.cpp)
target_link_libraries(report PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
add_executable(results_fuzzer results_fuzzer.cpp)
target_link_libraries(results_fuzzer PRIVATE report)
