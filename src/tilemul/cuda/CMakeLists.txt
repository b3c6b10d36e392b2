# The tensor-core kernels are CUDA-language files, because Kokkos compiles for
# sm_90 where wgmma needs sm_90a, and TeamPolicy has no clusters.

tilemul_add_library(tilemul_cuda OBJECT runtime.cpp)
target_include_directories(tilemul_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

# The types, GPUs and toolkits of each path are those of its row in plan/paths.hpp.
if(tilemul_cuda_arch GREATER_EQUAL 80)
  tilemul_instantiate(tilemul_cuda mma/dmma.cu SIGNATURES f32 f64 cf32 cf64)
  tilemul_instantiate(tilemul_cuda mma/streaming.cu SIGNATURES f32 f64)
  tilemul_instantiate(tilemul_cuda mma/imma.cu SIGNATURES i32)
  tilemul_instantiate(tilemul_cuda mma/narrow_mma.cu SIGNATURES f16 bf16 i8)
endif()
tilemul_target_cuda_arch(tilemul_cuda)
target_sources(tilemul PRIVATE dispatch.cpp $<TARGET_OBJECTS:tilemul_cuda>)

if(tilemul_cuda_arch EQUAL 90)
  tilemul_add_library(tilemul_wgmma OBJECT)
  tilemul_instantiate(tilemul_wgmma wgmma/split.cu SIGNATURES f32 cf32)
  tilemul_instantiate(tilemul_wgmma wgmma/residues.cu SIGNATURES f64 cf64)
  tilemul_instantiate(tilemul_wgmma wgmma/narrow_wgmma.cu SIGNATURES f16 bf16 i8)
  if(tilemul_cuda_version GREATER_EQUAL 12040)
    tilemul_instantiate(tilemul_wgmma wgmma/limbs.cu SIGNATURES i32)
  endif()
  # CMake wants a source in every target, whichever signatures are built.
  target_sources(tilemul_wgmma PRIVATE wgmma/kernel.cuh)
  set_target_properties(tilemul_wgmma PROPERTIES LINKER_LANGUAGE CXX)
  tilemul_target_cuda_arch(tilemul_wgmma WGMMA)
  target_sources(tilemul PRIVATE $<TARGET_OBJECTS:tilemul_wgmma>)
endif()
