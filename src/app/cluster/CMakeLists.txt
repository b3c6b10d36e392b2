tilemul_add_library(tilemul_cluster STATIC exchange.cpp launcher.cpp placement.cpp rank_group.cpp)
target_link_libraries(tilemul_cluster
  PUBLIC tilemul_study
  PRIVATE ${CMAKE_DL_LIBS})
# A header, because Kokkos's compiler launcher drops the quotes of a definition.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/app/cluster/install_layout.hpp
  CONTENT "#define TILEMUL_BIN_TO_LIB \"${bin_to_lib}\"\n")
set_property(SOURCE launcher.cpp PROPERTY COMPILE_DEFINITIONS
  TILEMUL_HAS_MPI=$<BOOL:${TILEMUL_ENABLE_MPI}>)
# None of it is timed.
target_compile_options(tilemul_cluster PRIVATE -O0)

if(TILEMUL_ENABLE_MPI)
  tilemul_add_library(tilemul_mpi MODULE mpi_transport.cpp)
  target_link_libraries(tilemul_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(tilemul_mpi PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tilemul_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR})
  add_dependencies(tilemul_cluster tilemul_mpi)
endif()
