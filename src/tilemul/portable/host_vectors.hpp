#pragma once

// Hints that let a host compiler's vectoriser do for a loop what threads do on a GPU.

#include <cstdlib> // defines __GLIBC__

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
#define TILEMUL_WIDE_VECTORS __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TILEMUL_WIDE_VECTORS
#endif
