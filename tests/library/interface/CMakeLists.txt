tilemul_add_executable(interface_test views_test.cpp)
if(tilemul_cuda_arch)
  target_sources(interface_test PRIVATE cuda_test.cpp)
endif()
find_package(Threads REQUIRED)
target_link_libraries(interface_test PRIVATE kokkos_test_main Threads::Threads)
add_test(NAME library.interface COMMAND interface_test)
# One of its tests fills the GPU's memory.
set_tests_properties(library.interface PROPERTIES RUN_SERIAL ON)

add_library(mistakes OBJECT EXCLUDE_FROM_ALL mistakes.cxx)
target_link_libraries(mistakes PRIVATE tilemul)
set(sentences "rank 2.*View of const values.*float, double or int32_t.*same scalar type")
if(tilemul_cuda_arch)
  string(APPEND sentences ".*execution space can access")
endif()
add_test(NAME library.mistakes
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target mistakes)
set_tests_properties(library.mistakes PROPERTIES
  PASS_REGULAR_EXPRESSION ${sentences} RUN_SERIAL ON)
