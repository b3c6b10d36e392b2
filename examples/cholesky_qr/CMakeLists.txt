cmake_minimum_required(VERSION 3.22)
project(cholesky_qr LANGUAGES CXX)

find_package(tilemul REQUIRED) # finds Kokkos too

add_executable(cholesky_qr cholesky_qr.cpp)
target_link_libraries(cholesky_qr PRIVATE tilemul::tilemul)
