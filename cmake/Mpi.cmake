# MPI and ScaLAPACK, which are used if they are found at the first configuration.

set(MPI_CXX_SKIP_MPICXX ON)
if(NOT DEFINED TILEMUL_ENABLE_MPI)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
option(TILEMUL_ENABLE_MPI "Build the program with MPI" ${MPI_CXX_FOUND})
if(TILEMUL_ENABLE_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
  # Debian names the library after its MPI.
  if(MPI_CXX_LIB_NAMES MATCHES "mpich")
    set(debian_name scalapack-mpich)
  else()
    set(debian_name scalapack-openmpi)
  endif()
  find_library(TILEMUL_SCALAPACK_LIBRARIES NAMES scalapack ${debian_name}
    DOC "ScaLAPACK, with what it needs if it is static")
endif()

set(can_distribute OFF)
if(TILEMUL_ENABLE_MPI AND TILEMUL_ENABLE_BLAS AND TILEMUL_SCALAPACK_LIBRARIES)
  set(can_distribute ON)
endif()
option(TILEMUL_ENABLE_SCALAPACK "Build tilemul distributed" ${can_distribute})
if(TILEMUL_ENABLE_SCALAPACK AND NOT can_distribute)
  message(FATAL_ERROR "TILEMUL_ENABLE_SCALAPACK needs TILEMUL_ENABLE_MPI, TILEMUL_ENABLE_BLAS "
    "and ScaLAPACK (set TILEMUL_SCALAPACK_LIBRARIES if it is not found)")
endif()
