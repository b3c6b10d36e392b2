tilemul_add_executable(tilemul_program
  commands.cpp
  compare.cpp
  compare_flags.cpp
  diff.cpp
  distributed.cpp
  info.cpp
  multiply.cpp
  presets.cpp
  product_flags.cpp
  report.cpp
  soak.cpp)
target_link_libraries(tilemul_program PRIVATE
  tilemul_backends tilemul_cluster tilemul_file_product tilemul_flags tilemul_report tilemul_soak)
# The commands only call the code that does the work, and optimising them doubles their build time.
target_compile_options(tilemul_program PRIVATE -O0)

if(tilemul_cuda_arch AND Kokkos_VERSION VERSION_GREATER_EQUAL 4)
  # driver_check.cpp says why such a build has a program in front of the real one.
  tilemul_install_program(tilemul_program tilemul-cuda)
  tilemul_add_executable(tilemul_driver_check driver_check.cpp)
  target_link_libraries(tilemul_driver_check PRIVATE ${CMAKE_DL_LIBS})
  tilemul_install_program(tilemul_driver_check tilemul)
  add_dependencies(tilemul_program tilemul_driver_check)

  find_package(CUDAToolkit REQUIRED)
  set(no_driver ${PROJECT_BINARY_DIR}/lib/tilemul_no_driver)
  file(MAKE_DIRECTORY ${no_driver})
  file(CREATE_LINK ${CUDAToolkit_LIBRARY_DIR}/stubs/libcuda.so ${no_driver}/libcuda.so.1 SYMBOLIC)
  install(DIRECTORY ${no_driver} DESTINATION ${CMAKE_INSTALL_LIBDIR})
else()
  tilemul_install_program(tilemul_program tilemul)
endif()
