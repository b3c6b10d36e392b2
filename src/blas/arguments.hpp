#pragma once

// The arguments of the BLAS routines, whichever interface they came through.

#include <tilemul/core/problem.hpp>

#include <algorithm>

namespace tilemul::blas {

enum class Mode { plain, transposed, conjugate_transposed, invalid };
enum class Triangle { lower, upper, invalid };

/// op(X), as the BLAS passes it.
template <class T>
struct Operand {
  T *data;
  int leading;
  Mode mode = Mode::plain;

  bool conjugates() const { return mode == Mode::conjugate_transposed; }
  bool has_contiguous_rows(bool row_major) const { return row_major == (mode == Mode::plain); }

  bool holds(int rows, int cols, bool row_major) const {
    return leading >= std::max(1, has_contiguous_rows(row_major) ? cols : rows);
  }

  detail::MatrixRef<T> matrix(int rows, int cols, bool row_major) const {
    if (has_contiguous_rows(row_major))
      return {data, rows, cols, leading, 1};
    return {data, rows, cols, 1, leading};
  }
};

template <class T>
struct Gemm {
  bool row_major;
  int m, n, k;
  T alpha;
  Operand<T const> a, b;
  T beta;
  Operand<T> c;

  /// The position of the first bad argument in the Fortran routine's list, or 0.
  int bad_argument() const {
    return a.mode == Mode::invalid     ? 1
           : b.mode == Mode::invalid   ? 2
           : m < 0                     ? 3
           : n < 0                     ? 4
           : k < 0                     ? 5
           : !a.holds(m, k, row_major) ? 8
           : !b.holds(k, n, row_major) ? 10
           : !c.holds(m, n, row_major) ? 13
                                       : 0;
  }

  detail::Problem<T> problem() const {
    return {alpha,
            a.matrix(m, k, row_major),
            b.matrix(k, n, row_major),
            beta,
            c.matrix(m, n, row_major),
            {},
            {a.conjugates(), b.conjugates()}};
  }
};

/// syrk, or with a Hermitian structure herk.
template <class T>
struct Syrk {
  detail::Structure structure;
  bool row_major;
  Triangle triangle;
  int n, k;
  T alpha;
  Operand<T const> a;
  T beta;
  Operand<T> c;

  bool is_hermitian() const { return structure == detail::Structure::hermitian; }

  /// As in Gemm.
  int bad_argument() const {
    // Only the real syrk takes both kinds of transpose.
    Mode const foreign = is_hermitian() ? Mode::transposed : Mode::conjugate_transposed;
    bool const is_bad_mode =
        a.mode == Mode::invalid || (detail::is_complex<T> && a.mode == foreign);
    return triangle == Triangle::invalid ? 1
           : is_bad_mode                 ? 2
           : n < 0                       ? 3
           : k < 0                       ? 4
           : !a.holds(n, k, row_major)   ? 7
           : !c.holds(n, n, row_major)   ? 10
                                         : 0;
  }

  detail::Problem<T> problem() const {
    detail::MatrixRef<T const> const left = a.matrix(n, k, row_major);
    Fill const fill = triangle == Triangle::lower ? Fill::lower : Fill::upper;
    return {alpha,
            left,
            left.transposed(),
            beta,
            c.matrix(n, n, row_major),
            {structure, fill},
            {is_hermitian() && a.conjugates(), is_hermitian() && !a.conjugates()}};
  }
};

} // namespace tilemul::blas
