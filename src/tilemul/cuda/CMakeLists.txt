# The tensor-core kernels are CUDA-language files, because Kokkos compiles for
# sm_90 where wgmma needs sm_90a, and TeamPolicy has no clusters.

tilemul_add_library(tilemul_cuda OBJECT execute.cpp runtime.cpp)
target_compile_definitions(tilemul_cuda PRIVATE TILEMUL_CUDA_ARCH=${tilemul_cuda_arch})
target_include_directories(tilemul_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

set(target_arch ${tilemul_cuda_arch})
if(tilemul_cuda_arch GREATER_EQUAL 80)
  target_sources(tilemul_cuda PRIVATE dmma.cu imma.cu)
endif()
if(tilemul_cuda_arch EQUAL 90)
  target_sources(tilemul_cuda PRIVATE limbs.cu split.cu)
  set(target_arch 90a)
endif()
set_target_properties(tilemul_cuda PROPERTIES CUDA_ARCHITECTURES OFF CUDA_STANDARD 17)
target_compile_options(tilemul_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-gencode=arch=compute_${target_arch},code=sm_${target_arch}>)

target_sources(tilemul PRIVATE tuned.cpp $<TARGET_OBJECTS:tilemul_cuda>)
