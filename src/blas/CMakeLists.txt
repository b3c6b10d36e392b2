# On the CPU the BLAS needs no Kokkos, so it loads into any program on any node.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

tilemul_add_library(tilemul_blas SHARED
  cblas.cpp
  errors.cpp
  fortran.cpp
  route.cpp
  threads.cpp
  $<TARGET_OBJECTS:tilemul_cpu>)
add_library(tilemul::blas ALIAS tilemul_blas)
target_link_libraries(tilemul_blas PRIVATE OpenMP::OpenMP_CXX Threads::Threads)
# nodelete: unloading the library would take libgomp from under its idle threads.
target_link_options(tilemul_blas PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(tilemul_blas PROPERTIES
  EXPORT_NAME blas
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION 0)

install(TARGETS tilemul_blas EXPORT tilemulTargets)
add_dependencies(tilemul_products tilemul_blas)
