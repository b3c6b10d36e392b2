#pragma once

// The checks of a call's values. Each throws std::invalid_argument.

#include <tilemul/core/kernels.hpp>
#include <tilemul/core/overlap.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

#include <functional>

namespace tilemul::detail {

/// What a kernel is asked to multiply, and where.
struct Target {
  ScalarType type;
  char const *space; // as Kokkos names it
  int capability;    // as Devices counts it
};

void check_options(Options const &options, Coverage coverage, Target const &target);
void check_operands(Footprint const &a, Footprint const &b, Footprint const &c, bool is_aat);

/// Whether one of two matrices, neither empty, ends before the other begins.
template <class X, class Y>
TILEMUL_ALWAYS_INLINE bool lie_apart(MatrixRef<X> const &x, MatrixRef<Y> const &y) {
  std::less_equal<void const *> const not_after;
  return not_after(&x(x.rows - 1, x.cols - 1) + 1, y.data) ||
         not_after(&y(y.rows - 1, y.cols - 1) + 1, x.data);
}

/// Accepts the usual operands in a few instructions, which matters for tiny products.
template <class T>
TILEMUL_ALWAYS_INLINE bool passes_quick_check(Problem<T> const &problem) {
  MatrixRef<T const> const &a = problem.a;
  MatrixRef<T const> const &b = problem.b;
  MatrixRef<OutputOf<T>> const &c = problem.c;
  bool const c_is_dense = (c.col_stride == 1 && c.row_stride >= c.cols) ||
                          (c.row_stride == 1 && c.col_stride >= c.rows);
  return a.cols == b.rows && c.rows == a.rows && c.cols == b.cols && !a.empty() && !b.empty() &&
         c_is_dense && problem.batch.count == 1 && lie_apart(a, c) && lie_apart(b, c);
}

inline bool are_defaults(Options const &options) {
  // Keep the tests of `kernel` and `fill` apart, or GCC merges them into one load. That load spans
  // two of the caller's stores, and would have to wait until they reach the cache.
  return options.kernel == Kernel::tuned &&
         (options.tile | options.block_rows | options.block_cols) == 0 &&
         options.fill == Fill::full;
}

/// The exact check. It is kept out of line, so that the quick one has the registers to itself.
template <class T>
__attribute__((noinline)) void check_operands(Problem<T> const &problem) {
  Batch const &batch = problem.batch;
  check_operands(footprint(problem.a, batch.count, batch.a_stride),
                 footprint(problem.b, batch.count, batch.b_stride),
                 footprint(problem.c, batch.count, batch.c_stride), problem.is_aat());
}

} // namespace tilemul::detail
