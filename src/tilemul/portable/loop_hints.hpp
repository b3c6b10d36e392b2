#pragma once

// Hints about loops for the compiler. None of them changes what a kernel computes.

#include <cstdlib> // defines __GLIBC__

// A GPU keeps an array in registers only if every index is a constant, so loops over such
// arrays must be unrolled. Host compilers do better when left to decide.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEMUL_UNROLL_ON_GPU _Pragma("unroll")
#define TILEMUL_NO_UNROLL_ON_GPU _Pragma("unroll 1")
#else
#define TILEMUL_UNROLL_ON_GPU
#define TILEMUL_NO_UNROLL_ON_GPU
#endif

#ifdef _OPENMP
#define TILEMUL_SIMD _Pragma("omp simd")
#else
#define TILEMUL_SIMD
#endif

// A Kokkos that was built for no CPU in particular leaves x86 with SSE2. GCC can
// compile a function a second time for AVX2 and FMA, and choose when the program loads.
#if defined(__x86_64__) && !defined(__AVX2__) && defined(__GLIBC__) && __GNUC__ >= 12 &&           \
    !defined(__clang__) && !defined(__NVCOMPILER) && !defined(__CUDA_ARCH__) &&                    \
    !defined(__SANITIZE_THREAD__)
#define TILEMUL_ALSO_FOR_AVX2 __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define TILEMUL_ALSO_FOR_AVX2
#endif
