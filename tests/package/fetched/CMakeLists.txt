cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(tilemul GIT_REPOSITORY ${repository} GIT_TAG ${commit})
FetchContent_MakeAvailable(tilemul)

add_executable(consumer ${tilemul_SOURCE_DIR}/examples/consumer/consumer.cpp)
target_link_libraries(consumer PRIVATE tilemul::tilemul)
install(TARGETS consumer)
