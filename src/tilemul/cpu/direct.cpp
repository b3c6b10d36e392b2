// The driver for small and skinny products. It only divides C among the workers, which then share
// nothing and meet at no barrier until the end.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/iteration_space.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/work_stealing.hpp>

namespace tilemul::detail::cpu {
namespace {

/// Arranges the workers in a grid over C, and returns the grid's columns. Of all the ways to
/// factor `workers`, it takes the one in which the busiest worker finishes soonest.
template <class T>
Partition partition_columns(Microkernels<T> const &kernels, Index m, Index n, Index workers) {
  // Fetching a row of A or a column of B takes as long as computing this many entries of C.
  constexpr Index fetch_cost = 16;
  auto const cost = [&](Partition const &col_ranges) {
    Index const rows = Partition::into(workers / col_ranges.parts(), {0, m}, kernels.mr).longest();
    return (rows + fetch_cost) * (col_ranges.longest() + fetch_cost);
  };
  Partition best = Partition::into(1, {0, n}, kernels.lanes);
  for (Index across = 2; across <= workers; ++across)
    if (workers % across == 0)
      if (Partition const other = Partition::into(across, {0, n}, kernels.lanes);
          cost(other) < cost(best))
        best = other;
  return best;
}

/// Each worker has one cell of a grid over C. A long cell is cut into slices that others can
/// steal. Slices are kept large, because each one reads the smaller operand again.
template <class T>
void multiply_grid(Context const &context, Problem<T> const &problem, Partition const &col_ranges) {
  constexpr Index min_reused_slice = 512;
  constexpr Index min_gemv_slice = 8192; // the hardware prefetchers need long runs
  constexpr Index max_slices = 16;
  Machine const &machine = context.machine;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const across = col_ranges.parts();
  Partition const row_ranges =
      Partition::into(context.workers / across, {0, problem.m()}, kernels.mr);
  CacheLevels const levels = cache_levels<T>(machine.caches, context.workers, row_ranges.longest(),
                                             col_ranges.longest(), problem.k());
  bool const is_tall =
      row_ranges.longest() >= col_ranges.longest() || stages_rows_of_c(context, problem);
  Index const min_slice = reads_b_once(problem) ? min_gemv_slice : min_reused_slice;
  Index const slices =
      std::clamp<Index>((is_tall ? row_ranges : col_ranges).longest() / min_slice, 1, max_slices);

  // Captured by value, the job reaches a worker's cache in one go, not pointer by pointer.
  parallel_for_each(context.team, context.workers, row_ranges.parts() * across * slices,
                    [=, &machine, &kernels](Index item) {
                      Index const cell = item / slices;
                      Range rows = row_ranges[cell / across];
                      Range cols = col_ranges[cell % across];
                      if (slices > 1 && is_tall)
                        rows = Partition::into(slices, rows, kernels.mr)[item % slices];
                      else if (slices > 1)
                        cols = Partition::into(slices, cols, kernels.nr)[item % slices];
                      multiply_serial(machine, problem, rows, cols, levels);
                    });
}

/// The cells of a grid would hold unequal parts of a triangle, so workers take equal chunks of
/// its iteration space instead.
template <class T>
void multiply_triangle(Context const &context, Problem<T> const &problem,
                       Partition const &col_ranges) {
  Machine const &machine = context.machine;
  IterationSpace const iterations(problem.coverage, {0, problem.m()}, col_ranges,
                                  machine.microkernels<T>().mr);
  int const workers = context.workers;
  Partition const chunks = Partition::into(workers, {0, iterations.length()});
  parallel_for_each(context.team, workers, chunks.parts(), [=, &machine](Index item) {
    iterations.for_each_block(chunks[item], [&](Range rows, Range cols) {
      multiply_serial(
          machine, problem, rows, cols,
          cache_levels<T>(machine.caches, workers, rows.size(), cols.size(), problem.k()));
    });
  });
}

} // namespace

template <class T>
bool stages_rows_of_c(Context const &context, Problem<T> const &problem) {
  constexpr Index min_rows_each = 64;
  Machine const &machine = context.machine;
  Index const rows_each = problem.m() / context.workers;
  return rows_each >= min_rows_each &&
         suits_staging(
             machine.microkernels<T>(), problem,
             cache_levels<T>(machine.caches, context.workers, rows_each, problem.n(), problem.k()));
}

template <class T>
void multiply_direct(Context const &context, Problem<T> const &problem) {
  Machine const &machine = context.machine;
  Index const m = problem.m();
  Index const n = problem.n();
  if (context.workers == 1)
    return multiply_serial(machine, problem, {0, m}, {0, n},
                           cache_levels<T>(machine.caches, 1, m, n, problem.k()));

  Partition const col_ranges =
      stages_rows_of_c(context, problem)
          ? Partition::into(1, {0, n})
          : partition_columns(machine.microkernels<T>(), m, n, context.workers);
  if (problem.coverage.has_symmetry())
    multiply_triangle(context, problem, col_ranges);
  else
    multiply_grid(context, problem, col_ranges);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool stages_rows_of_c(Context const &, Problem<T> const &);                             \
  template void multiply_direct(Context const &, Problem<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
