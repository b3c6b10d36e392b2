#pragma once

// Where the drivers meet the micro-kernels: which entries of C a block writes, and how.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/microkernels.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// A product that is symmetric gives the same bits for (i, j) and (j, i), so the
/// upper triangle alone is summed where it lies, and needs no mirroring.
inline bool sums_upper(Coverage coverage) { return coverage.fill == Fill::upper; }

/// Those of `rows` in which something is summed for `cols`.
inline Range summed_rows(Coverage coverage, Range rows, Range cols) {
  if (!coverage.symmetric)
    return rows;
  return intersect(rows, sums_upper(coverage) ? Range{0, cols.end} : Range{cols.begin, rows.end});
}

template <class T>
Strided<T const> strided(MatrixRef<T const> const &matrix, Index i, Index j) {
  return {&matrix(i, j), matrix.row_stride, matrix.col_stride};
}

/// One term of a product: A(rows, depth)·B(depth, cols), in place or packed.
template <class T>
struct Term {
  Range rows; // in a symmetric product, these start at a multiple of tile_rows
  Range cols; // and these at a multiple of lanes
  Range depth;
  Strided<T const> a;
  Slivers<T const> b;
  T const *next_a = nullptr; // as in Block
};

/// Adds alpha times the term to C. The term whose depth starts at 0 also applies beta.
template <class T>
void add_term(Microkernels<T> const &kernels, Problem<T> const &problem, Term<T> const &term);

/// C = sums + beta·C, for the entries in `rows` and `cols` that the problem covers.
template <class T>
void add_sums(Problem<T> const &problem, T beta, Range rows, Range cols, T const *sums,
              Index sums_row_stride);

} // namespace tilemul::detail::cpu
