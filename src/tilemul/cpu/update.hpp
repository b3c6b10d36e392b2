#pragma once

// The rank-k update, which is the unit of work that drivers pass to the macro-kernels.

#include <tilemul/cpu/iteration_space.hpp>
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

/// Whether a row-major matrix has many rows that start at nearly the same offset in a page. They
/// then fall into the same few cache sets, and evict each other.
template <class T>
bool has_conflicting_rows(MatrixRef<T const> const &matrix) {
  constexpr Index page_bytes = 4 << 10;
  constexpr Index min_rows = 24;
  constexpr Index near = cache_line_bytes / 2;
  Index const stride = matrix.row_stride * Index{sizeof(T)};
  return matrix.rows >= min_rows && stride > page_bytes - near &&
         (stride + near) % page_bytes < 2 * near;
}

/// The micro-kernels store whole vectors along C's rows, and do not mirror a triangle.
template <class T>
bool kernels_can_write_c(Problem<T> const &problem) {
  bool const mirrored = problem.coverage.has_symmetry() && problem.coverage.fill == Fill::full;
  return problem.c.col_stride == 1 && !mirrored;
}

/// The computed entries of C(rows, cols), as diagonals counted from its top left corner.
inline Diagonals written_diagonals(Coverage coverage, Range rows, Range cols) {
  Diagonals written{-rows.size(), cols.size()};
  if (coverage.has_symmetry())
    (computes_upper(coverage) ? written.lowest : written.highest) = rows.begin - cols.begin;
  return written;
}

/// C(rows, cols) += alpha·A(rows, depth)·B(depth, cols). A and B are each packed or in place.
template <class T>
struct RankKUpdate {
  Range rows;
  Range cols;
  Range depth;
  Strided<T const> a;
  Micropanels<T const> b;
  PrefetchPlan *prefetch = nullptr;
  bool streams_c = false; // as in MacrokernelArgs
};

/// The update whose depth starts at 0 also scales C by beta.
template <class T>
void apply_update(Microkernels<T> const &kernels, Problem<T> const &problem,
                  RankKUpdate<T> const &update);

/// C = sums + beta·C, for the entries in `rows` and `cols` that the problem covers.
template <class T>
void add_sums(Problem<T> const &problem, T beta, Range rows, Range cols, T const *sums,
              Index sums_row_stride);

/// All that the problem says about C, for code that adds sums to it.
template <class T>
Problem<OutputOf<T>> without_factors(Problem<T> const &problem) {
  return {problem.alpha, {}, {}, problem.beta, problem.c, problem.coverage};
}

/// With beta = 0 the two triangles are equal, so one can be computed and then copied to the other.
template <class T>
bool can_mirror(Problem<T> const &problem) {
  return problem.coverage.has_symmetry() && problem.coverage.fill == Fill::full &&
         problem.beta == T(0) && problem.c.col_stride == 1;
}

/// Copies the entries of C(rows, cols) that lie below the diagonal to their places above it. C must
/// have contiguous rows.
template <class T>
void mirror_block(Microkernels<T> const &kernels, Problem<T> const &problem, Range rows,
                  Range cols);

} // namespace tilemul::detail::cpu
