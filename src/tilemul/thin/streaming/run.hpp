#pragma once

#include <tilemul/thin/streaming/kernel.hpp>

namespace tilemul::detail::streaming {

/// Queues the kernels of a product, each by launch(kernel, teams, entries of scratch).
template <class Engine, class T, class Launch>
void run(Problem<T> const &given, Layout const &layout, void *workspace, Launch const &launch) {
  Problem<T> const problem = layout.is_transposed ? given.transposed() : given;
  StreamingKernel<T, Engine> kernel{layout,           problem.a.data,     problem.b.data,
                                    problem.c.data,   problem.alpha,      problem.beta,
                                    problem.coverage, problem.conjugation};
  if (layout.splits() > 1) {
    kernel.c = static_cast<AccumulatorOf<T> *>(workspace);
    kernel.alpha = 1;
    kernel.beta = 0;
  }
  launch(kernel, layout.teams, layout.scratch_entries);
  if (layout.splits() > 1) {
    PerAxis<Index> const &strides = layout.workspace_strides;
    thin::ReductionKernel<T> const reduction(
        problem, kernel.c, {strides[axis::batch], strides[axis::i], strides[axis::j]},
        layout.splits(), layout.team_size);
    launch(reduction, reduction.teams(), layout.team_size);
  }
}

} // namespace tilemul::detail::streaming
