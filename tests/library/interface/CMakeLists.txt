tilemul_add_executable(interface_test
  batched_test.cpp complex_test.cpp narrow_test.cpp views_test.cpp)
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
add_test(NAME library.mistakes COMMAND ${CMAKE_COMMAND} -Dbuild_dir=${PROJECT_BINARY_DIR}
  -Dwith_cuda=${tilemul_cuda_arch} -P ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cmake)
set_tests_properties(library.mistakes PROPERTIES RUN_SERIAL ON)

# An installed tilemul's headers are system headers, whose own warnings the compiler hides.
add_library(atomic OBJECT EXCLUDE_FROM_ALL atomic.cxx)
target_link_libraries(atomic PRIVATE tilemul)
target_include_directories(atomic SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test(NAME library.atomic COMMAND ${CMAKE_COMMAND} -Dbuild_dir=${PROJECT_BINARY_DIR}
  -Dobject=$<TARGET_OBJECTS:atomic> -P ${CMAKE_CURRENT_SOURCE_DIR}/atomic.cmake)
set_tests_properties(library.atomic PROPERTIES RUN_SERIAL ON)
