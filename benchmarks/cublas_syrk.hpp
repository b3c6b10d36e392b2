#pragma once

// Kokkos Kernels has no syrk, so the benchmark calls cuBLAS's itself.

#include <tilemul/core/problem.hpp>

#include <cublas_v2.h>

#include <stdexcept>
#include <type_traits>

namespace tilemul::bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(cublasGetStatusString(status));
}

inline cublasHandle_t cublas_handle() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr)
    check(cublasCreate(&handle));
  return handle;
}

/// One triangle of A·Aᵀ, or for complex entries of A·Aᴴ, on the default stream, for a row-major A
/// and C.
template <class T>
void cublas_syrk(detail::Problem<T> const &problem) {
  auto const call = [&](auto syrk, auto entry, cublasOperation_t mode) {
    using Entry = decltype(entry);
    auto const alpha = detail::real_part(problem.alpha);
    auto const beta = detail::real_part(problem.beta);
    // To cuBLAS, which is column-major, the transpose is on the left.
    check(syrk(cublas_handle(), CUBLAS_FILL_MODE_LOWER, mode, int(problem.m()), int(problem.k()),
               &alpha, reinterpret_cast<Entry const *>(problem.a.data), int(problem.a.row_stride),
               &beta, reinterpret_cast<Entry *>(problem.c.data), int(problem.c.row_stride)));
  };
  if constexpr (std::is_same_v<T, float>)
    call(cublasSsyrk, T(), CUBLAS_OP_T);
  else if constexpr (std::is_same_v<T, double>)
    call(cublasDsyrk, T(), CUBLAS_OP_T);
  else if constexpr (std::is_same_v<T, detail::scalars::cf32>)
    call(cublasCherk, cuComplex(), CUBLAS_OP_C);
  else if constexpr (std::is_same_v<T, detail::scalars::cf64>)
    call(cublasZherk, cuDoubleComplex(), CUBLAS_OP_C);
  else
    throw std::logic_error("cuBLAS has no syrk for integers");
}

} // namespace tilemul::bench
