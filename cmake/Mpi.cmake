# MPI and ScaLAPACK, which are used if they are found at the first configuration.

# Asks in another process. Even a QUIET find_package(MPI) ends the configuration if it meets an
# mpicxx without its headers, which is what Debian's openmpi-bin installs.
function(tilemul_probe_mpi works)
  get_cmake_property(hints VARIABLES)
  list(FILTER hints INCLUDE REGEX
    "^MPI|^CMAKE_(CXX_COMPILER|CXX_FLAGS|DISABLE_FIND_PACKAGE_MPI|MAKE_PROGRAM|PREFIX_PATH|TOOLCHAIN_FILE)$")
  set(arguments "")
  foreach(hint IN LISTS hints)
    string(REPLACE ";" "\\;" value "${${hint}}")
    list(APPEND arguments "-D${hint}=${value}")
  endforeach()
  set(probe ${PROJECT_BINARY_DIR}/mpi_probe)
  file(REMOVE_RECURSE ${probe})
  execute_process(COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} ${arguments}
    -S ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/mpi_probe -B ${probe}
    RESULT_VARIABLE status OUTPUT_FILE ${probe}.log ERROR_FILE ${probe}.log)
  if(status EQUAL 0)
    set(${works} ON PARENT_SCOPE)
  else()
    message(STATUS "Building without MPI; ${probe}.log says why")
  endif()
endfunction()

set(mpi_works OFF)
if(NOT DEFINED TILEMUL_ENABLE_MPI)
  tilemul_probe_mpi(mpi_works)
endif()
option(TILEMUL_ENABLE_MPI "Build the program with MPI" ${mpi_works})
if(TILEMUL_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  # Debian names the library after its MPI.
  if(MPI_CXX_LIB_NAMES MATCHES "mpich")
    set(debian_name scalapack-mpich)
  else()
    set(debian_name scalapack-openmpi)
  endif()
  find_library(TILEMUL_SCALAPACK_LIBRARIES NAMES scalapack ${debian_name}
    DOC "ScaLAPACK, with what it needs if it is static")
  find_package(OpenMP QUIET COMPONENTS CXX)
endif()

set(can_distribute OFF)
if(TILEMUL_ENABLE_MPI AND TILEMUL_ENABLE_BLAS AND TILEMUL_SCALAPACK_LIBRARIES AND OpenMP_CXX_FOUND)
  set(can_distribute ON)
endif()
option(TILEMUL_ENABLE_SCALAPACK "Build tilemul distributed" ${can_distribute})
if(TILEMUL_ENABLE_SCALAPACK AND NOT can_distribute)
  message(FATAL_ERROR "TILEMUL_ENABLE_SCALAPACK needs TILEMUL_ENABLE_MPI, TILEMUL_ENABLE_BLAS, "
    "OpenMP and ScaLAPACK (set TILEMUL_SCALAPACK_LIBRARIES if it is not found)")
endif()
