#pragma once

// What every way into the library does between the checks and a kernel.

#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail {

/// Deals with the special cases of BLAS, and leaves a kernel only what it is written for.
///
/// `multiply` gets one product with work to do, and returns its plan. `scale` gets one with
/// alpha = 0 or k = 0, and must set C = beta·C without reading A or B. Both get a row-major C.
template <class T, class Scale, class Multiply>
TILEMUL_ALWAYS_INLINE Plan with_prologue(Problem<T> const &problem, Scale const &scale,
                                         Multiply const &multiply) {
  using Output = OutputOf<T>;
  auto const run_row_major = [&](Problem<T> const &one) -> Plan {
    if (one.alpha != Output(0) && one.k() != 0)
      return multiply(one);
    if (one.beta != Output(1))
      scale(one);
    return {"scale"};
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
