find_package(GTest REQUIRED)

# Test sources that need no Kokkos, kept apart so that they never meet nvcc.
function(tilemul_add_test_objects target)
  tilemul_add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PUBLIC GTest::gmock GTest::gtest)
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# The compiler launcher of Kokkos 3 with Cuda expands $ORIGIN in a link line to nothing.
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

add_subdirectory(library)
if(TILEMUL_ENABLE_BLAS)
  add_subdirectory(blas)
endif()
if(TILEMUL_ENABLE_APP)
  add_subdirectory(app)
endif()
add_subdirectory(release)

foreach(example cholesky_qr spectral_derivative)
  tilemul_add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/${example}/${example}.cpp)
  target_link_libraries(${example} PRIVATE tilemul)
  add_test(NAME example.${example} COMMAND ${example})
endforeach()

# The test builds the library a second time, which takes too long under nvcc.
if(NOT tilemul_cuda_arch)
  add_test(NAME tutorial COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial/run
    ${CMAKE_CURRENT_BINARY_DIR}/tutorial -G ${CMAKE_GENERATOR} -DKokkos_DIR=${Kokkos_DIR}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DTILEMUL_WARNINGS_AS_ERRORS=${TILEMUL_WARNINGS_AS_ERRORS})
endif()
