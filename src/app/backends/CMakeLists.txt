# The baseline, which the benchmarks link too.
tilemul_add_library(tilemul_host_blas OBJECT host_blas.cpp)
tilemul_add_library(tilemul_kokkosblas STATIC
  kokkosblas_path.cpp
  $<TARGET_OBJECTS:tilemul_host_blas>)
tilemul_instantiate(tilemul_kokkosblas kokkosblas_gemm.cpp SIGNATURES f32 f64 i32 cf32 cf64)
if("Cuda" IN_LIST tilemul_spaces)
  target_sources(tilemul_kokkosblas PRIVATE cublas_gemm.cpp)
endif()
target_link_libraries(tilemul_kokkosblas PUBLIC Kokkos::kokkoskernels ${CMAKE_DL_LIBS})
tilemul_exempt_from_sanitizers(tilemul_kokkosblas)

# Kokkos is a private dependency, so that what uses the backends never meets nvcc.
tilemul_add_library(tilemul_backends_machine OBJECT machine.cpp)
target_link_libraries(tilemul_backends_machine PRIVATE tilemul_machine)
tilemul_add_library(tilemul_backends STATIC
  operations.cpp
  runtime.cpp
  $<TARGET_OBJECTS:tilemul_backends_machine>)
target_link_libraries(tilemul_backends
  PUBLIC tilemul_compute tilemul_machine
  PRIVATE tilemul tilemul_kokkosblas)

if(tilemul_cuda_arch)
  tilemul_add_library(tilemul_tensor_spin OBJECT tensor_spin.cu)
  tilemul_target_cuda_arch(tilemul_tensor_spin WGMMA)
  target_sources(tilemul_backends PRIVATE $<TARGET_OBJECTS:tilemul_tensor_spin>)
endif()
