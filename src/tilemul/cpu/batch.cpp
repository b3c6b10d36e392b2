// The driver for a batch whose matrices are not interleaved. It launches the team once, and every
// product is cut in the same way, so its bits depend neither on its place nor on who computes it.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/work_stealing.hpp>

namespace tilemul::detail::cpu {

template <class T>
void multiply_each(Context const &context, Problem<T> const &problem) {
  // With at least this many items for each worker, work stealing evens out their times.
  constexpr Index min_items_each = 4;
  constexpr Index min_chunks_each = 64;
  Machine const &machine = context.machine;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const count = problem.batch.count;
  Range const all_rows{0, problem.m()};
  Range const all_cols{0, problem.n()};
  Index const wanted_items = context.workers == 1 ? 1 : min_items_each * context.workers;
  Partition const row_ranges = Partition::into(ceil_div(wanted_items, count), all_rows, max_mr);
  Index const parts = row_ranges.parts();
  CacheLevels const levels =
      cache_levels<T>(machine.caches, context.workers,
                      problem.m() * ceil_div(count, context.workers), problem.n(), problem.k());

  if (parts > 1) {
    return parallel_for_each(context.team, context.workers, count * parts, [&](Index item) {
      Range const rows = row_ranges[item % parts];
      multiply_serial(
          machine, problem[item / parts], rows, all_cols,
          cache_levels<T>(machine.caches, context.workers, rows.size(), problem.n(), problem.k()));
    });
  }
  // Staging would have to transpose B, which only short sums make up for by their cheaper calls.
  constexpr Index min_dot_product_depth = 32;
  bool const takes_dot_products =
      problem.k() >= min_dot_product_depth && suits_dot_products(kernels, problem);
  bool const is_staged = !takes_dot_products && suits_staging(kernels, problem, levels);
  Index const min_chunk = ceil_div(count, min_chunks_each * context.workers);
  WorkStealingQueue queue(context.workers, count,
                          {ChunkPolicy::default_divisor, min_chunk, min_chunk});
  on_each_worker(context.team, context.workers, [&](Index worker) {
    queue.run(worker, [&](Range chunk) {
      if (is_staged && multiply_staged(machine, problem.slice(chunk.begin, chunk.size()), all_rows,
                                       all_cols, levels))
        return;
      for (Index index = chunk.begin; index < chunk.end; ++index)
        multiply(machine, OneThread(), problem[index]);
    });
  });
}

#define TILEMUL_INSTANTIATE(T) template void multiply_each(Context const &, Problem<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
