# On the CPU the BLAS needs no Kokkos, so it loads into any program on any node.
find_package(Threads REQUIRED)

tilemul_add_library(tilemul_blas SHARED
  cblas.cpp
  errors.cpp
  fortran.cpp
  gpu.cpp
  openmp.cpp
  route.cpp
  threads.cpp
  $<TARGET_OBJECTS:tilemul_cpu>)
add_library(tilemul::blas ALIAS tilemul_blas)
target_link_libraries(tilemul_blas PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tilemul_blas PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fstack-clash-protection>)
# nodelete: unloading the library would take the OpenMP runtime from under its idle threads.
target_link_options(tilemul_blas PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(tilemul_blas PROPERTIES
  EXPORT_NAME blas
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION 0)

install(TARGETS tilemul_blas EXPORT tilemulTargets)
add_dependencies(tilemul_products tilemul_blas)

# The module that the library looks for beside itself.
function(tilemul_add_gpu_module target)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  tilemul_add_library(${target} MODULE ${here}/gpu_module.cpp)
  target_link_libraries(${target} PRIVATE tilemul)
  target_link_options(${target} PRIVATE LINKER:--version-script=${here}/gpu_module.map)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME tilemul_blas_gpu)
endfunction()

if(tilemul_cuda_arch)
  tilemul_add_gpu_module(tilemul_blas_gpu)
  set_property(TARGET tilemul_blas_gpu APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  set_property(TARGET tilemul_blas_gpu PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tilemul_blas_gpu DESTINATION ${CMAKE_INSTALL_LIBDIR})
  add_dependencies(tilemul_blas tilemul_blas_gpu)
endif()
