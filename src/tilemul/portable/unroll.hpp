#pragma once

// A GPU keeps an array in registers only if every index is a constant, so loops
// over such arrays must be unrolled. Host compilers do better when left to decide.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEMUL_UNROLL _Pragma("unroll")
#else
#define TILEMUL_UNROLL
#endif
