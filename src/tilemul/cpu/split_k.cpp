// Split-k: each part of k is summed into its own copy of C. The copies are then added in a fixed
// order, so the result does not depend on which worker took which part.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {

template <class T>
bool multiply_split_k(Context const &context, Problem<T> const &problem, Index parts) {
  Index const m = problem.m();
  Index const n = problem.n();
  Index const row_stride = round_up(n, cache_line_bytes / sizeof(T));
  Partition const k_ranges = Partition::into(parts, {0, problem.k()}, cache_line_bytes / sizeof(T));
  Workspace const workspace(k_ranges.parts() * m * row_stride * sizeof(T));
  if (!workspace.data<T>())
    return false;
  auto const partial = [&](Index part) {
    return MatrixRef<T>{workspace.data<T>() + part * m * row_stride, m, n, row_stride, 1};
  };
  Index const depth_each = problem.k() / std::min<Index>(parts, context.workers);
  CacheLevels const levels =
      cache_levels<T>(context.machine.caches, context.workers, m, n, depth_each);

  parallel_for_each(context.team, context.workers, k_ranges.parts(), [&](Index part) {
    Range const depth = k_ranges[part];
    Problem<T> const slice{problem.alpha,
                           problem.a.block(0, depth.begin, m, depth.size()),
                           problem.b.block(depth.begin, 0, depth.size(), n),
                           T(0),
                           partial(part),
                           computed_part(problem.coverage),
                           problem.conjugation};
    multiply_serial(context.machine, slice, {0, m}, {0, n}, levels);
  });
  add_partial_sums(context, problem, partial(0).as_const(), k_ranges.parts());
  return true;
}

template <class T>
void add_partial_sums(Context const &context, Problem<T> const &problem,
                      MatrixRef<T const> const &first, Index parts) {
  Partition const row_ranges = Partition::into(context.workers, {0, first.rows});
  parallel_for_each(context.team, context.workers, row_ranges.parts(), [&](Index item) {
    Range const rows = row_ranges[item];
    for (Index part = 0; part < parts; ++part)
      add_sums<T>(problem, part == 0 ? problem.beta : T(1), rows, {0, first.cols},
                  &first(part * first.rows + rows.begin, 0), first.row_stride);
  });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool multiply_split_k(Context const &, Problem<T> const &, Index);                      \
  template void add_partial_sums(Context const &, Problem<T> const &, MatrixRef<T const> const &,  \
                                 Index);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
