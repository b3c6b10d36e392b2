#pragma once

#include <tilemul/core/problem.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::portable {

/// LayoutStride describes every layout and transpose, so one kernel serves them all.
template <class Space, class T>
using Matrix = Kokkos::View<T **, Kokkos::LayoutStride, typename Space::memory_space,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Space, class T>
Matrix<Space, T> as_view(MatrixRef<T> const &matrix) {
  return Matrix<Space, T>(matrix.data, Kokkos::LayoutStride(matrix.rows, matrix.row_stride,
                                                            matrix.cols, matrix.col_stride));
}

/// A problem as a kernel sees it.
template <class Space, class T>
struct Operands {
  Matrix<Space, T const> a;
  Matrix<Space, T const> b;
  Matrix<Space, T> c;
  T alpha;
  T beta;
  Coverage coverage;

  explicit Operands(Problem<T> const &problem)
      : a(as_view<Space>(problem.a)), b(as_view<Space>(problem.b)), c(as_view<Space>(problem.c)),
        alpha(problem.alpha), beta(problem.beta), coverage(problem.coverage) {}

  KOKKOS_FUNCTION Index m() const { return c.extent(0); }
  KOKKOS_FUNCTION Index n() const { return c.extent(1); }
  KOKKOS_FUNCTION Index k() const { return a.extent(1); }

  /// `product` is alpha times the sum for (i, j). With beta = 0 the old entry is
  /// not read: it may be NaN, or never written.
  KOKKOS_FUNCTION void update(Index i, Index j, T product) const {
    c(i, j) = beta == T(0) ? product : product + beta * c(i, j);
  }

  /// Puts the product for (i, j) in its own place, if that is in C and covered.
  KOKKOS_FUNCTION void store(Index i, Index j, T product) const {
    if (i < m() && j < n() && coverage.stores(i, j))
      update(i, j, product);
  }

  /// Puts the product for (i, j) at (j, i), if the product is symmetric and that is covered.
  KOKKOS_FUNCTION void mirror(Index i, Index j, T product) const {
    if (i < m() && coverage.mirrors(i, j))
      update(j, i, product);
  }
};

} // namespace tilemul::detail::portable
