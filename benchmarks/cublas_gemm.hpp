#pragma once

// KokkosBlas does not pass thin or batched products to cuBLAS, so the benchmark calls it itself.
// These take matrices with contiguous rows or columns, and use the default stream.

#include "cublas_syrk.hpp"

#include <algorithm>

namespace tilemul::bench {

/// A matrix as cuBLAS, which is column-major, sees it.
struct CublasOperand {
  cublasOperation_t mode;
  int leading_dimension;

  template <class T>
  explicit CublasOperand(detail::MatrixRef<T> const &x)
      : mode(x.row_stride == 1 && x.col_stride >= x.rows ? CUBLAS_OP_N : CUBLAS_OP_T),
        leading_dimension(
            int(mode == CUBLAS_OP_N ? x.col_stride : std::max(x.row_stride, x.cols))) {}
};

template <class T, class ForFloat, class ForDouble>
auto routine_for(ForFloat *for_float, ForDouble *for_double) {
  if constexpr (std::is_same_v<T, float>)
    return for_float;
  else
    return for_double;
}

template <class T>
void cublas_gemm(detail::Problem<T> const &given) {
  detail::Problem<T> const x =
      CublasOperand(given.c).mode == CUBLAS_OP_N ? given : given.transposed();
  CublasOperand const a(x.a);
  CublasOperand const b(x.b);
  CublasOperand const c(x.c);
  if (x.batch.count == 1)
    check(routine_for<T>(cublasSgemm,
                         cublasDgemm)(cublas_handle(), a.mode, b.mode, int(x.m()), int(x.n()),
                                      int(x.k()), &x.alpha, x.a.data, a.leading_dimension, x.b.data,
                                      b.leading_dimension, &x.beta, x.c.data, c.leading_dimension));
  else
    check(routine_for<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
        cublas_handle(), a.mode, b.mode, int(x.m()), int(x.n()), int(x.k()), &x.alpha, x.a.data,
        a.leading_dimension, x.batch.a_stride, x.b.data, b.leading_dimension, x.batch.b_stride,
        &x.beta, x.c.data, c.leading_dimension, x.batch.c_stride, int(x.batch.count)));
}

/// For a B and a C of one column.
template <class T>
void cublas_gemv(detail::Problem<T> const &x) {
  CublasOperand const a(x.a);
  detail::MatrixRef<T const> const stored = a.mode == CUBLAS_OP_N ? x.a : x.a.transposed();
  check(routine_for<T>(cublasSgemv, cublasDgemv)(
      cublas_handle(), a.mode, int(stored.rows), int(stored.cols), &x.alpha, x.a.data,
      a.leading_dimension, x.b.data, int(x.b.row_stride), &x.beta, x.c.data, int(x.c.row_stride)));
}

} // namespace tilemul::bench
