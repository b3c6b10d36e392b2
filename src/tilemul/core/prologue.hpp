#pragma once

// What every way into the library does between the checks and a kernel.

#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail {

/// A problem that sets the imaginary parts of C's diagonal to 0, if it is scaled.
template <class Real>
Problem<Real> imaginary_diagonal(MatrixRef<Complex<Real>> const &c) {
  return {0, {}, {}, 0, {&c.data->im, c.rows, 1, 2 * (c.row_stride + c.col_stride), 1}};
}

/// Deals with the special cases of BLAS, and leaves a kernel only what it is written for.
///
/// `multiply` gets one product with work to do, and returns its plan. `scale` gets one with
/// alpha = 0 or k = 0, and must set C = beta·C without reading A or B. Both get a row-major C.
/// For a Hermitian C, `scale` then gets a real problem, which makes its diagonal real.
template <class T, class Scale, class Multiply>
TILEMUL_ALWAYS_INLINE Plan with_prologue(Problem<T> const &problem, Scale const &scale,
                                         Multiply const &multiply) {
  using Output = OutputOf<T>;
  auto const run_row_major = [&](Problem<T> const &one) -> Plan {
    bool const has_product = one.alpha != Output(0) && one.k() != 0;
    if (!has_product && one.beta == Output(1))
      return {"scale"};
    if (!has_product)
      scale(one);
    Plan const plan = has_product ? multiply(one) : Plan{"scale"};
    if constexpr (is_complex<T>)
      if (one.coverage.structure == Structure::hermitian)
        scale(imaginary_diagonal(one.c));
    return plan;
  };

  if (problem.c.empty() || problem.batch.count == 0)
    return {"empty"};
  bool const is_row_major = problem.c.is_row_major();
  if (is_row_major && problem.batch.count == 1) // spares a tiny product the copies below
    return run_row_major(problem);
  Plan plan;
  for (Index index = 0; index < problem.batch.count; ++index)
    plan = run_row_major(is_row_major ? problem[index] : problem[index].transposed());
  return plan;
}

} // namespace tilemul::detail
