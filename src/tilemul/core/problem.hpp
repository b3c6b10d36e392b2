#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/options.hpp>

namespace tilemul::detail {

/// Which sums a kernel computes, and where they go. For a symmetric product it
/// computes those on and below the diagonal; the rest are their mirror images.
struct Coverage {
  bool symmetric = false;
  Fill fill = Fill::full;

  /// Whether the sum for (i, j) goes to C(i, j).
  TILEMUL_HOST_DEVICE bool stores(Index i, Index j) const {
    return !symmetric || i == j || (i > j && fill != Fill::upper);
  }

  /// Whether the sum for (i, j) goes to C(j, i).
  TILEMUL_HOST_DEVICE bool mirrors(Index i, Index j) const {
    return symmetric && i > j && fill != Fill::lower;
  }

  /// Whether C(i, j) is written, in either way.
  TILEMUL_HOST_DEVICE bool includes(Index i, Index j) const {
    return stores(i, j) || mirrors(j, i);
  }
};

/// C = alpha·A·B + beta·C, with transposes folded into the strides. A·Aᵀ is the
/// same problem with B aliasing Aᵀ and a symmetric coverage.
template <class T>
struct Problem {
  T alpha;
  MatrixRef<T const> a; // m × k
  MatrixRef<T const> b; // k × n
  T beta;
  MatrixRef<T> c; // m × n
  Coverage coverage;

  TILEMUL_HOST_DEVICE Index m() const { return c.rows; }
  TILEMUL_HOST_DEVICE Index n() const { return c.cols; }
  TILEMUL_HOST_DEVICE Index k() const { return a.cols; }

  /// The same work, as Cᵀ = alpha·Bᵀ·Aᵀ + beta·Cᵀ.
  Problem transposed() const {
    Coverage flipped = coverage;
    if (coverage.fill != Fill::full)
      flipped.fill = coverage.fill == Fill::lower ? Fill::upper : Fill::lower;
    return {alpha, b.transposed(), a.transposed(), beta, c.transposed(), flipped};
  }
};

/// Whether a BLAS mode ("N", "T" or "C", in either case) asks for the transpose.
bool is_transpose(char const *mode);

template <class T>
MatrixRef<T> oriented(MatrixRef<T> const &matrix, char const *mode) {
  bool const is_plain = mode != nullptr && *mode == 'N'; // a literal is decided at compile time
  return !is_plain && is_transpose(mode) ? matrix.transposed() : matrix;
}

template <class T>
Problem<T> gemm_problem(char const *mode_a, char const *mode_b, T alpha,
                        MatrixRef<T const> const &a, MatrixRef<T const> const &b, T beta,
                        MatrixRef<T> const &c) {
  return {alpha, oriented(a, mode_a), oriented(b, mode_b), beta, c, Coverage{}};
}

template <class T>
Problem<T> aat_problem(char const *mode, T alpha, MatrixRef<T const> const &a, T beta,
                       MatrixRef<T> const &c, Fill fill) {
  MatrixRef<T const> const left = oriented(a, mode);
  return {alpha, left, left.transposed(), beta, c, Coverage{true, fill}};
}

} // namespace tilemul::detail
