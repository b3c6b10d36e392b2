#pragma once

// core/ includes no Kokkos, yet kernels call its small functions.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEMUL_HOST_DEVICE __host__ __device__
#else
#define TILEMUL_HOST_DEVICE
#endif
