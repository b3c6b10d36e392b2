configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/include/tilemul/version.hpp)

# Plain C++: it compiles in seconds and never meets nvcc.
tilemul_add_library(tilemul_core OBJECT
  core/check.cpp
  core/overlap.cpp
  core/plan.cpp
  core/problem.cpp
  cuda/planner.cpp
  portable/blocked_shapes.cpp)

add_subdirectory(cpu)
add_subdirectory(offload)

tilemul_add_library(tilemul
  cpu/tuned.cpp
  multiply.cpp
  offload/multiply.cpp
  portable/blocked.cpp
  portable/naive.cpp
  portable/scale.cpp
  portable/tiled.cpp
  $<TARGET_OBJECTS:tilemul_core>
  $<TARGET_OBJECTS:tilemul_offload>
  $<TARGET_OBJECTS:tilemul_cpu>)
add_library(tilemul::tilemul ALIAS tilemul)
target_link_libraries(tilemul PUBLIC Kokkos::kokkos)
target_include_directories(tilemul PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(tilemul PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

if(tilemul_cuda_arch)
  add_subdirectory(cuda)
endif()

install(TARGETS tilemul EXPORT tilemulTargets)
install(FILES aat.hpp gemm.hpp offload.hpp options.hpp tilemul.hpp
              ${PROJECT_BINARY_DIR}/include/tilemul/version.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilemul)
install(DIRECTORY core detail DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilemul
        FILES_MATCHING PATTERN "*.hpp")
add_dependencies(tilemul_products tilemul)
