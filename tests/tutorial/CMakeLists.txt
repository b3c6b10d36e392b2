# A project of its own, which `run` builds beside the copy of tilemul that it has changed.
cmake_minimum_required(VERSION 3.22)
project(tilemul_tutorial LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
add_subdirectory(${TILEMUL_COPY} tilemul)
add_executable(dot_test dot_test.cpp)
target_link_libraries(dot_test PRIVATE tilemul::tilemul)
