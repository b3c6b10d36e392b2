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

/// One triangle of A·Aᵀ, on the default stream, for a row-major A and C.
template <class T>
void cublas_syrk(detail::Problem<T> const &problem) {
  auto const call = [&](auto syrk) {
    // To cuBLAS, which is column-major, this is Aᵀ·A.
    check(syrk(cublas_handle(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, int(problem.m()),
               int(problem.k()), &problem.alpha, problem.a.data, int(problem.a.row_stride),
               &problem.beta, problem.c.data, int(problem.c.row_stride)));
  };
  if constexpr (std::is_same_v<T, float>)
    call(cublasSsyrk);
  else if constexpr (std::is_same_v<T, double>)
    call(cublasDsyrk);
  else
    throw std::logic_error("cuBLAS has no syrk for integers");
}

} // namespace tilemul::bench
