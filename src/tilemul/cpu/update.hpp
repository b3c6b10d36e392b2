#pragma once

// Where the drivers meet the micro-kernels: which entries of C a block writes, and how.

#include <tilemul/cpu/lineup.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu {

template <class T>
Strided<T const> strided(MatrixRef<T const> const &matrix, Index i, Index j) {
  return {&matrix(i, j), matrix.row_stride, matrix.col_stride};
}

template <class T>
MatrixRef<T> part(MatrixRef<T> const &matrix, Range rows, Range cols) {
  return matrix.block(rows.begin, cols.begin, rows.size(), cols.size());
}

template <class T>
bool has_aligned_rows(MatrixRef<T> const &matrix) {
  auto const address = reinterpret_cast<std::uintptr_t>(matrix.data);
  return (address | matrix.row_stride * sizeof(T)) % cache_line_bytes == 0;
}

/// Whether the micro-kernels can write C themselves.
template <class T>
bool takes_vectors(Problem<T> const &problem) {
  bool const mirrored = problem.coverage.symmetric && problem.coverage.fill == Fill::full;
  return problem.c.col_stride == 1 && !mirrored;
}

/// The summed entries of a block of C, counted from its corner.
inline Diagonals written_diagonals(Coverage coverage, Range rows, Range cols) {
  Diagonals written{-rows.size(), cols.size()};
  if (coverage.symmetric)
    (sums_upper(coverage) ? written.lowest : written.highest) = rows.begin - cols.begin;
  return written;
}

/// One term of a product: A(rows, depth)·B(depth, cols), in place or packed.
template <class T>
struct Term {
  Range rows;
  Range cols;
  Range depth;
  Strided<T const> a;
  Slivers<T const> b;
  Lookahead *lookahead = nullptr;
  bool streams_c = false; // as in Block
};

/// Adds alpha times the term to C. The term whose depth starts at 0 also applies beta.
template <class T>
void add_term(Microkernels<T> const &kernels, Problem<T> const &problem, Term<T> const &term);

/// C = sums + beta·C, for the entries in `rows` and `cols` that the problem covers.
template <class T>
void add_sums(Problem<T> const &problem, T beta, Range rows, Range cols, T const *sums,
              Index sums_row_stride);

} // namespace tilemul::detail::cpu
