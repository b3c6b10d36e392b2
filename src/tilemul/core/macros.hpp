#pragma once

// KOKKOS_FUNCTION for headers that kernels use but that must not include Kokkos.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEMUL_HOST_DEVICE __host__ __device__
#else
#define TILEMUL_HOST_DEVICE
#endif

// For functions whose calls would show in a tiny product, or would force arrays out of registers.
#define TILEMUL_ALWAYS_INLINE inline __attribute__((always_inline))

// The same for KOKKOS_FORCEINLINE_FUNCTION.
#define TILEMUL_FORCEINLINE_FUNCTION TILEMUL_HOST_DEVICE TILEMUL_ALWAYS_INLINE
