#pragma once

// C = beta·C, which is all that is left of a product with alpha = 0 or k = 0.

#include <tilemul/core/problem.hpp>
#include <tilemul/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

template <class Space, class T>
struct ScaleKernel {
  /// A work item takes a run of entries in one row. A GPU wants many items, the host few.
  static constexpr Index run = is_host_space<Space> ? 4096 : 1;

  MatrixRef<T> c;
  T beta;
  Coverage coverage;
  Index runs_per_row;
  Index matrix_stride;

  KOKKOS_FUNCTION void operator()(Index item) const {
    Index const i = item / runs_per_row % c.rows;
    MatrixRef<T> const one = c.shifted(item / runs_per_row / c.rows * matrix_stride);
    Index const first = item % runs_per_row * run;
    for (Index j = first; j < lesser(first + run, c.cols); ++j)
      if (coverage.includes(i, j))
        one(i, j) = beta == T(0) ? T(0) : beta * one(i, j);
  }
};

template <class Space, class T>
void scale(Space const &space, Problem<T> const &problem) {
  using Scale = ScaleKernel<Space, OutputOf<T>>;
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
  Index const runs_per_row = ceil_div(problem.n(), Scale::run);
  Kokkos::parallel_for(
      "tilemul::scale", Policy(space, 0, problem.batch.count * problem.m() * runs_per_row),
      Scale{problem.c, problem.beta, problem.coverage, runs_per_row, problem.batch.c_stride});
}

} // namespace tilemul::detail
