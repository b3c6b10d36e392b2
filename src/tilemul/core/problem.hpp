#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/core/signatures.hpp>
#include <tilemul/options.hpp>

#include <cstdint>

namespace tilemul::detail {

/// What is known about the product: C(j, i) may equal C(i, j), or its conjugate.
enum class Structure : std::uint8_t { general, symmetric, hermitian };

/// Which sums a kernel computes, and where they go. If the product has a symmetry, it computes
/// the sums on and below the diagonal, and mirrors them to get the rest.
struct Coverage {
  Structure structure = Structure::general;
  Fill fill = Fill::full;

  TILEMUL_HOST_DEVICE bool has_symmetry() const { return structure != Structure::general; }

  /// Whether the sum for (i, j) goes to C(i, j).
  TILEMUL_HOST_DEVICE bool stores(Index i, Index j) const {
    return !has_symmetry() || i == j || (i > j && fill != Fill::upper);
  }

  /// Whether the sum for (i, j) goes to C(j, i).
  TILEMUL_HOST_DEVICE bool mirrors(Index i, Index j) const {
    return has_symmetry() && i > j && fill != Fill::lower;
  }

  /// Whether C(i, j) is written, in either way.
  TILEMUL_HOST_DEVICE bool includes(Index i, Index j) const {
    return stores(i, j) || mirrors(j, i);
  }

  /// What the mirror image of a sum is.
  template <class T>
  TILEMUL_HOST_DEVICE T mirrored(T sum) const {
    return conjugate_if(structure == Structure::hermitian, sum);
  }

  Coverage transposed() const {
    if (fill == Fill::full)
      return *this;
    return {structure, fill == Fill::lower ? Fill::upper : Fill::lower};
  }
};

/// Which factors enter as their complex conjugates. For real scalars it changes nothing.
struct Conjugation {
  bool a = false;
  bool b = false;
};

/// Products of one shape. A stride counts the elements from one matrix to the next, and is 0
/// for a factor that the whole batch shares.
struct Batch {
  Index count = 1;
  Index a_stride = 0;
  Index b_stride = 0;
  Index c_stride = 0;
};

/// C = alpha·A·B + beta·C, for the signature whose inputs are of type T.
///
/// Layouts and transposes are strides, and conjugation and batches are run-time values, so
/// none of them multiplies the number of compiled kernels.
template <class T>
struct Problem {
  using Output = OutputOf<T>;

  Output alpha;
  MatrixRef<T const> a; // m × k
  MatrixRef<T const> b; // k × n
  Output beta;
  MatrixRef<Output> c; // m × n
  Coverage coverage = {};
  Conjugation conjugation = {};
  Batch batch = {};

  TILEMUL_HOST_DEVICE Index m() const { return c.rows; }
  TILEMUL_HOST_DEVICE Index n() const { return c.cols; }
  TILEMUL_HOST_DEVICE Index k() const { return a.cols; }

  /// Whether B is read from A's memory, as its transpose. Conjugation may still differ.
  bool b_aliases_a() const {
    return b.data == a.data && b.cols == a.rows && b.row_stride == a.col_stride &&
           b.col_stride == a.row_stride && batch.b_stride == batch.a_stride;
  }

  /// Whether a kernel may load or pack A once for both factors. Aliasing alone is not enough:
  /// it would change the order of the sums, and gemm's bits must not depend on addresses.
  bool is_aat() const { return coverage.has_symmetry() && b_aliases_a(); }

  /// The same work, as Cᵀ = alpha·Bᵀ·Aᵀ + beta·Cᵀ.
  Problem transposed() const {
    return {alpha,
            b.transposed(),
            a.transposed(),
            beta,
            c.transposed(),
            coverage.transposed(),
            {conjugation.b, conjugation.a},
            {batch.count, batch.b_stride, batch.a_stride, batch.c_stride}};
  }

  /// The `count` products of the batch that start at number `first`.
  TILEMUL_HOST_DEVICE Problem slice(Index first, Index count) const {
    Problem part = *this;
    part.a.data += first * batch.a_stride;
    part.b.data += first * batch.b_stride;
    part.c.data += first * batch.c_stride;
    part.batch.count = count;
    return part;
  }

  /// One product of the batch.
  TILEMUL_HOST_DEVICE Problem operator[](Index index) const { return slice(index, 1); }
};

/// What a BLAS mode does to a matrix.
enum class Mode { plain, transpose, conjugate_transpose };

/// Reads "N", "T" or "C", in either case. Throws std::invalid_argument for anything else.
Mode parse_any_mode(char const *mode);

/// The same. Being inline, it costs nothing for the literal "N".
inline Mode parse_mode(char const *mode) {
  return mode != nullptr && *mode == 'N' ? Mode::plain : parse_any_mode(mode);
}

template <class T>
MatrixRef<T> oriented(MatrixRef<T> const &matrix, Mode mode) {
  return mode == Mode::plain ? matrix : matrix.transposed();
}

template <class T>
Problem<T> gemm_problem(char const *mode_a, char const *mode_b, OutputOf<T> alpha,
                        MatrixRef<T const> const &a, MatrixRef<T const> const &b, OutputOf<T> beta,
                        MatrixRef<OutputOf<T>> const &c) {
  Mode const for_a = parse_mode(mode_a);
  Mode const for_b = parse_mode(mode_b);
  Conjugation const conjugation{for_a == Mode::conjugate_transpose,
                                for_b == Mode::conjugate_transpose};
  return {alpha, oriented(a, for_a), oriented(b, for_b), beta, c, Coverage{}, conjugation};
}

/// A·Aᵀ never conjugates, so here "C" means the same as "T".
template <class T>
Problem<T> aat_problem(char const *mode, OutputOf<T> alpha, MatrixRef<T const> const &a,
                       OutputOf<T> beta, MatrixRef<OutputOf<T>> const &c, Fill fill) {
  MatrixRef<T const> const left = oriented(a, parse_mode(mode));
  return {alpha, left, left.transposed(), beta, c, Coverage{Structure::symmetric, fill}};
}

/// Returns the conjugation of A·Aᴴ or Aᴴ·A. Throws std::invalid_argument for the mode "T".
Conjugation hermitian_conjugation(char const *mode);

template <class T>
Problem<T> aah_problem(char const *mode, OutputOf<T> alpha, MatrixRef<T const> const &a,
                       OutputOf<T> beta, MatrixRef<OutputOf<T>> const &c, Fill fill) {
  Problem<T> problem = aat_problem(mode, alpha, a, beta, c, fill);
  if constexpr (is_complex<T>) {
    problem.coverage.structure = Structure::hermitian;
    problem.conjugation = hermitian_conjugation(mode);
  }
  return problem;
}

} // namespace tilemul::detail
