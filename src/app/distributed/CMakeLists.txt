find_package(OpenMP REQUIRED COMPONENTS CXX)

# Objects, not an archive: nothing but ScaLAPACK asks for the symbols of local_blas.cpp.
tilemul_add_library(tilemul_distributed OBJECT
  check.cpp
  collectives.cpp
  local_blas.cpp
  measure.cpp
  npy_files.cpp
  pblas.cpp
  product.cpp
  shared_file.cpp)
target_link_libraries(tilemul_distributed PUBLIC
  tilemul_io tilemul_study ${TILEMUL_SCALAPACK_LIBRARIES} MPI::MPI_CXX OpenMP::OpenMP_CXX
  ${CMAKE_DL_LIBS})
# A shared Kokkos in the process would keep the BLAS library off the GPU.
target_link_options(tilemul_distributed INTERFACE LINKER:--as-needed)

# For an executable that loads libtilemul_blas, from wherever its tree was moved to.
function(tilemul_link_distributed target)
  target_link_libraries(${target} PRIVATE tilemul_distributed)
  add_dependencies(${target} tilemul_blas)
  set_target_properties(${target} PROPERTIES
    BUILD_RPATH $<TARGET_FILE_DIR:tilemul_blas>
    BUILD_RPATH_USE_ORIGIN ON
    ENABLE_EXPORTS ON)
  if(tilemul_is_sanitized)
    # A sanitizer's dlopen searches the program's RPATH, but not its RUNPATH.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
endfunction()

tilemul_add_executable(tilemul_distributed_program command.cpp request.cpp)
tilemul_link_distributed(tilemul_distributed_program)
target_link_libraries(tilemul_distributed_program PRIVATE tilemul_flags tilemul_report)
target_compile_options(tilemul_distributed_program PRIVATE -O0) # as for tilemul_program
tilemul_install_program(tilemul_distributed_program tilemul-distributed)
