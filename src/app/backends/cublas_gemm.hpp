#pragma once

// The baseline for f16, bf16 and i8 on Cuda. KokkosBlas passes none of these types to cuBLAS.

#include <tilemul/core/problem.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::app {

#ifdef KOKKOS_ENABLE_CUDA

/// Queues cublasGemmEx on `space`, or its strided form for a batch, summing in f32 or i32.
/// All of C is computed, whatever the coverage.
///
/// Returns false, and leaves C alone, if cuBLAS does not take the problem or Kokkos Kernels was
/// built without it. Throws std::runtime_error if cuBLAS fails in any other way.
template <class T>
bool cublas_gemm(Kokkos::Cuda const &space, detail::Problem<T> const &problem);

#endif

} // namespace tilemul::app
