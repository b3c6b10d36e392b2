#pragma once

#include <tilemul/core/overlap.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

#include <functional>

namespace tilemul::detail {

void check_options(Options const &options, bool symmetric);
void check_operands(Footprint const &a, Footprint const &b, Footprint const &c, bool symmetric);

/// Whether two matrices with entries lie in stretches of memory that do not meet.
template <class T>
bool lie_apart(MatrixRef<T const> const &x, MatrixRef<T> const &y) {
  std::less<T const *> const before;
  return before(&x(x.rows - 1, x.cols - 1), y.data) || before(&y(y.rows - 1, y.cols - 1), x.data);
}

/// Recognises the usual operands in a few instructions, which matters for tiny products.
template <class T>
bool are_plainly_right(Problem<T> const &problem) {
  auto const &[alpha, a, b, beta, c, coverage] = problem;
  bool const c_is_dense = (c.col_stride == 1 && c.row_stride >= c.cols) ||
                          (c.row_stride == 1 && c.col_stride >= c.rows);
  return a.cols == b.rows && c.rows == a.rows && c.cols == b.cols && !a.empty() && !b.empty() &&
         c_is_dense && lie_apart(a, c) && lie_apart(b, c);
}

inline bool are_defaults(Options const &options) {
  return options.kernel == Kernel::tuned && options.fill == Fill::full &&
         (options.tile | options.block_rows | options.block_cols) == 0;
}

/// Throws std::invalid_argument for a call that no kernel may run.
template <class T>
void check(Problem<T> const &problem, Options const &options) {
  if (!are_defaults(options))
    check_options(options, problem.coverage.symmetric);
  if (!are_plainly_right(problem))
    check_operands(footprint(problem.a), footprint(problem.b), footprint(problem.c),
                   problem.coverage.symmetric);
}

} // namespace tilemul::detail
