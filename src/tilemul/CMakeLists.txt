configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/include/tilemul/version.hpp)

# The files that define the rows of core/kernels.hpp.
set(kernel_files
  portable/naive.hpp
  portable/tiled.hpp
  portable/blocked/launch.hpp
  dispatch/tuned.hpp)
list(TRANSFORM kernel_files REPLACE ".+" "#include <tilemul/\\0>\n")
string(JOIN "" includes ${kernel_files})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/tilemul/dispatch/kernel_files.hpp
  CONTENT "${includes}")

# Plain C++: it compiles in seconds and never meets nvcc.
tilemul_add_library(tilemul_core OBJECT
  core/check.cpp
  core/errors.cpp
  core/kernels.cpp
  core/overlap.cpp
  core/plan.cpp
  core/problem.cpp
  cuda/plan/paths.cpp
  cuda/plan/planner.cpp
  cuda/plan/streaming.cpp
  portable/blocked/tilings.cpp
  thin/streaming/operand.cpp
  thin/streaming/planner.cpp)

add_subdirectory(cpu)
add_subdirectory(offload)
tilemul_build_as_unity(tilemul_core tilemul_cpu tilemul_offload)

tilemul_add_library(tilemul
  portable/blocked/microkernels.cpp
  $<TARGET_OBJECTS:tilemul_core>
  $<TARGET_OBJECTS:tilemul_offload>
  $<TARGET_OBJECTS:tilemul_cpu>)
tilemul_instantiate(tilemul dispatch/instantiate.cpp SPACES ${tilemul_spaces})
tilemul_build_as_unity(tilemul)
set_target_properties(tilemul PROPERTIES UNITY_BUILD_MODE GROUP)
add_library(tilemul::tilemul ALIAS tilemul)
target_link_libraries(tilemul PUBLIC Kokkos::kokkos)
target_include_directories(tilemul PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(tilemul PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# A shared library must call its own copy of a template that is compiled for each ISA. If it binds
# to a program's copy, glibc refuses to start that program.
target_link_options(tilemul PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)

if(tilemul_cuda_arch)
  add_subdirectory(cuda)
endif()

install(TARGETS tilemul EXPORT tilemulTargets)
install(FILES aah.hpp aat.hpp batched.hpp gemm.hpp half.hpp offload.hpp options.hpp plan.hpp
              tilemul.hpp ${PROJECT_BINARY_DIR}/include/tilemul/version.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilemul)
install(FILES ${PROJECT_BINARY_DIR}/include/tilemul/core/config.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilemul/core)
install(DIRECTORY core detail DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilemul
        FILES_MATCHING PATTERN "*.hpp")
add_dependencies(tilemul_products tilemul)
