cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(tilemul REQUIRED) # finds Kokkos too

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tilemul::tilemul)
