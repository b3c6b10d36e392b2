cmake_minimum_required(VERSION 3.22)
project(spectral_derivative LANGUAGES CXX)

find_package(tilemul REQUIRED) # finds Kokkos too

add_executable(spectral_derivative spectral_derivative.cpp)
target_link_libraries(spectral_derivative PRIVATE tilemul::tilemul)
