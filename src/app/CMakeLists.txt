find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(KokkosKernels REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

tilemul_add_library(tilemul_study STATIC
  study/host_product.cpp
  study/memory.cpp
  study/text.cpp)
target_link_libraries(tilemul_study PUBLIC fmt::fmt)

# The baseline, which the benchmarks link too.
tilemul_add_library(tilemul_host_blas OBJECT backends/host_blas.cpp)
tilemul_add_library(tilemul_kokkosblas STATIC
  backends/kokkosblas_gemm.cpp
  backends/kokkosblas_path.cpp
  $<TARGET_OBJECTS:tilemul_host_blas>)
target_link_libraries(tilemul_kokkosblas PUBLIC Kokkos::kokkoskernels ${CMAKE_DL_LIBS})

# Kokkos is a private dependency, so that what uses the backends never meets nvcc.
tilemul_add_library(tilemul_backends STATIC backends/runtime.cpp)
target_link_libraries(tilemul_backends
  PUBLIC tilemul_study
  PRIVATE tilemul tilemul_kokkosblas)

add_subdirectory(io)
add_subdirectory(product)

tilemul_add_executable(tilemul_program
  cli/commands.cpp
  cli/info.cpp
  cli/main.cpp
  cli/multiply.cpp
  cli/product_flags.cpp
  cli/values.cpp)
target_link_libraries(tilemul_program PRIVATE tilemul_backends tilemul_file_product CLI11::CLI11)
set_target_properties(tilemul_program PROPERTIES OUTPUT_NAME tilemul)
# Optimising CLI11 takes a minute and saves microseconds.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# An installed program finds the library beside it, and Kokkos and the BLAS where they were.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET tilemul_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_property(TARGET tilemul_program PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tilemul_program)
add_dependencies(tilemul_products tilemul_program)
