#pragma once

// A GPU keeps an array in registers only if every index is a constant, so loops
// over such arrays must be unrolled. Host compilers do better when left to decide.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEMUL_UNROLL _Pragma("unroll")
#define TILEMUL_KEEP_LOOP _Pragma("unroll 1")
#else
#define TILEMUL_UNROLL
#define TILEMUL_KEEP_LOOP
#endif
