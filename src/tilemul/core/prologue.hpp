#pragma once

// What every way into the library does between the checks and a kernel.

#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail {

/// A problem that sets the imaginary parts of C's diagonal to 0, if it is scaled.
template <class Real>
Problem<Real> imaginary_diagonal(MatrixRef<Complex<Real>> const &c, Batch const &batch) {
  MatrixRef<Real> const parts{&c.data->im, c.rows, 1, 2 * (c.row_stride + c.col_stride), 1};
  return {0, {}, {}, 0, parts, {}, {}, {batch.count, 0, 0, 2 * batch.c_stride}};
}

/// A batch with more than 2³⁰ tiles of 16 × 16 is cut into slices, so that a kernel can count its
/// tiles in an int. The slices are long and nearly equal, so they get the same plan.
inline Index slice_length(Index count, Index m, Index n) {
  constexpr Index most_tiles = Index{1} << 30;
  constexpr Index edge = 16;
  Index const longest = ceil_div(most_tiles, ceil_div(m, edge) * ceil_div(n, edge));
  return ceil_div(count, ceil_div(count, longest));
}

/// Deals with the special cases of BLAS, and leaves a kernel only what it is written for.
///
/// `multiply` gets a problem with work to do, and returns its plan. `scale` gets one with
/// alpha = 0 or k = 0, and must set C = beta·C without reading A or B. Both get a row-major C.
/// For a Hermitian C, `scale` then gets a real problem, which makes its diagonal real.
template <class T, class Scale, class Multiply>
TILEMUL_ALWAYS_INLINE Plan with_prologue(Problem<T> const &problem, Scale const &scale,
                                         Multiply const &multiply) {
  using Output = OutputOf<T>;
  auto const run_row_major = [&](Problem<T> const &part) -> Plan {
    bool const has_product = part.alpha != Output(0) && part.k() != 0;
    if (!has_product && part.beta == Output(1))
      return {"scale"};
    if (!has_product)
      scale(part);
    if constexpr (is_complex<T>)
      if (part.coverage.structure == Structure::hermitian) {
        Plan const plan = has_product ? multiply(part) : Plan{"scale"};
        scale(imaginary_diagonal(part.c, part.batch));
        return plan;
      }
    // Returned directly, because copying the Plan slows a tiny product.
    return has_product ? multiply(part) : Plan{"scale"};
  };

  Index const count = problem.batch.count;
  if (problem.c.empty() || count == 0)
    return {"empty"};
  bool const is_row_major = problem.c.is_row_major();
  if (is_row_major && count == 1) // spares a tiny product the copies below
    return run_row_major(problem);
  Problem<T> const whole = is_row_major ? problem : problem.transposed();
  if (count == 1)
    return run_row_major(whole);

  Index const length = slice_length(count, problem.m(), problem.n());
  Plan plan;
  for (Index first = 0; first < count; first += length)
    plan = run_row_major(whole.slice(first, lesser(length, count - first)));
  return plan;
}

} // namespace tilemul::detail
