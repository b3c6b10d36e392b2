#pragma once

// Hints about loops for the compiler. None of them changes what a kernel computes.

#include <cstdlib> // defines __GLIBC__

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEMUL_COMPILING_FOR_GPU
#endif

// A GPU keeps an array in registers only if every index is a constant, so loops over such
// arrays must be unrolled. Host compilers do better when left to decide.
#ifdef TILEMUL_COMPILING_FOR_GPU
#define TILEMUL_UNROLL_ON_GPU _Pragma("unroll")
#define TILEMUL_UNROLL_BY_2_ON_GPU _Pragma("unroll 2")
#define TILEMUL_UNROLL_BY_4_ON_GPU _Pragma("unroll 4")
#define TILEMUL_NO_UNROLL_ON_GPU _Pragma("unroll 1")
#define TILEMUL_SIMD
#else
#define TILEMUL_UNROLL_ON_GPU
#define TILEMUL_UNROLL_BY_2_ON_GPU
#define TILEMUL_UNROLL_BY_4_ON_GPU
#define TILEMUL_NO_UNROLL_ON_GPU
#define TILEMUL_SIMD _Pragma("omp simd") // needs no OpenMP runtime, only -fopenmp-simd
#endif

#if defined(__GNUC__) && !defined(__NVCC__) // nvcc rejects it
#define TILEMUL_UNROLL_BY_4 _Pragma("GCC unroll 4")
#else
#define TILEMUL_UNROLL_BY_4
#endif

// A Kokkos that was built for no CPU in particular leaves x86 with SSE2. GCC can compile
// a function again for AVX2 and for AVX-512, and choose when the program loads.
#if defined(__x86_64__) && !defined(__AVX2__) && defined(__GLIBC__) && __GNUC__ >= 12 &&           \
    !defined(__clang__) && !defined(__NVCOMPILER) && !defined(TILEMUL_COMPILING_FOR_GPU) &&        \
    !defined(__SANITIZE_THREAD__)
#define TILEMUL_HAS_CLONES
#define TILEMUL_FOR_EACH_ISA                                                                       \
  __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif defined(__AVX512F__) && defined(__GNUC__) && !defined(__clang__) &&                          \
    !defined(__NVCOMPILER) && !defined(TILEMUL_COMPILING_FOR_GPU)
// When it tunes for an Intel CPU, GCC would use only half of each AVX-512 register.
#define TILEMUL_FOR_EACH_ISA __attribute__((flatten, target("prefer-vector-width=512")))
#else
#define TILEMUL_FOR_EACH_ISA
#endif

namespace tilemul::detail {

/// The bytes in all vector registers, for a host function that is marked TILEMUL_FOR_EACH_ISA.
inline int host_register_bytes() {
  [[maybe_unused]] constexpr int avx512 = 32 * 64;
  [[maybe_unused]] constexpr int avx2_or_neon = 16 * 32;
  [[maybe_unused]] constexpr int sse2 = 16 * 16;
#ifdef TILEMUL_HAS_CLONES
  if (__builtin_cpu_supports("avx512vl"))
    return avx512;
  return __builtin_cpu_supports("avx2") ? avx2_or_neon : sse2;
#elif defined(__AVX512F__)
  return avx512;
#elif defined(__x86_64__) && !defined(__AVX__)
  return sse2;
#else
  return avx2_or_neon;
#endif
}

} // namespace tilemul::detail

// For the loop over a panel. Unrolled in full, AMD's compiler starts so many reads at once that it
// runs out of registers.
#ifdef __HIP_DEVICE_COMPILE__
#define TILEMUL_UNROLL_OVER_PANEL _Pragma("unroll 2")
#else
#define TILEMUL_UNROLL_OVER_PANEL TILEMUL_UNROLL_ON_GPU
#endif
