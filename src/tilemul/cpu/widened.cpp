// The driver for f16, bf16 and i8 without a matrix engine. It copies blocks of A and B to f32 or
// i32, which is exact, and multiplies the copies with the drivers of that type.

#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/multiply.hpp>
#include <tilemul/cpu/update.hpp>
#include <tilemul/cpu/work_stealing.hpp>
#include <tilemul/cpu/workspace.hpp>

#include <cmath>

namespace tilemul::detail::cpu {
namespace {

/// Makes a dense copy in the source's own orientation, so that nothing is transposed.
template <class T>
MatrixRef<OutputOf<T> const> widen(Context const &context, MatrixRef<T const> const &source,
                                   OutputOf<T> *to) {
  MatrixRef<T const> const from = source.is_row_major() ? source : source.transposed();
  bool const is_one_run = from.row_stride == from.cols * from.col_stride;
  auto const widen_entries = [&](Range entries) {
    for (Index first = entries.begin, count = 0; first < entries.end; first += count) {
      Index const j = first % from.cols;
      count = is_one_run ? entries.size() : std::min(from.cols - j, entries.end - first);
      widen_run(count, &from(first / from.cols, j), from.col_stride, to + first);
    }
  };
  constexpr Index min_entries_each = 4096;
  Partition const parts =
      Partition::into(context.workers, {0, from.rows * from.cols}, min_entries_each);
  parallel_for_each(context.team, context.workers, parts.parts(),
                    [&](Index part) { widen_entries(parts[part]); });
  MatrixRef<OutputOf<T> const> const copy{to, from.rows, from.cols, from.cols, 1};
  return source.is_row_major() ? copy : copy.transposed();
}

/// How a product is cut, so that the copies have a bounded size.
struct Blocks {
  Partition rows;
  Partition cols;
  Partition depths;

  Index a_entries() const { return round_up(rows.longest() * depths.longest(), cache_line_bytes); }
  Index entries() const {
    return a_entries() + round_up(cols.longest() * depths.longest(), cache_line_bytes);
  }
};

/// A thin product uses each copied entry only a few times, so its copies must stay in L2. For any
/// other, large blocks save passes over C. A triangle is cut only along k, and so stays one.
Blocks blocks_for(Context const &context, Index m, Index n, Index k, bool is_triangle) {
  constexpr Index max_thin_side = 64;
  constexpr Index large_block_per_l2 = 8;
  Index const l2 = context.machine.caches.l2;
  Index const large = large_block_per_l2 * l2;
  Index const bytes =
      std::min(m, n) <= max_thin_side ? std::min(context.workers * l2 / 4, large) : large;
  Index const entries = bytes / Index{sizeof(float)};
  Index const kc =
      std::min(k, std::max(entries / std::max(m, n), static_cast<Index>(std::sqrt(entries))));
  Index const side = is_triangle ? m : entries / kc;
  return {Partition::with_max_size(side, {0, m}), Partition::with_max_size(side, {0, n}),
          Partition::with_max_size(kc, {0, k})};
}

template <class T>
Plan multiply_blocks(Context const &context, Problem<T> const &problem, Blocks const &blocks,
                     OutputOf<T> *copies) {
  Problem<OutputOf<T>> wide = without_factors(problem);
  bool const mirrors = blocks.depths.parts() > 1 && can_mirror(wide);
  if (mirrors)
    wide.coverage.fill = Fill::lower;
  Plan plan;
  for (Index pc = 0; pc < blocks.depths.parts(); ++pc, wide.beta = 1)
    for (Index jc = 0; jc < blocks.cols.parts(); ++jc) {
      wide.b = widen(context, part(problem.b, blocks.depths[pc], blocks.cols[jc]),
                     copies + blocks.a_entries());
      for (Index ic = 0; ic < blocks.rows.parts(); ++ic) {
        wide.a = problem.is_aat()
                     ? wide.b.transposed()
                     : widen(context, part(problem.a, blocks.rows[ic], blocks.depths[pc]), copies);
        wide.c = part(problem.c, blocks.rows[ic], blocks.cols[jc]);
        plan = multiply(context.machine, context.team, wide);
      }
    }
  if (mirrors)
    mirror(context, wide);
  return plan;
}

} // namespace

template <class T>
std::optional<Plan> multiply_widened(Context const &context, Problem<T> const &problem,
                                     bool in_turn) {
  using Output = OutputOf<T>;
  OneThread const one_thread;
  Context const each = in_turn ? context : Context{context.machine, one_thread, 1};
  Index const count = problem.batch.count;
  int const at_once = in_turn ? 1 : static_cast<int>(std::min<Index>(context.workers, count));
  Blocks const blocks =
      blocks_for(each, problem.m(), problem.n(), problem.k(), problem.coverage.has_symmetry());
  Workspace const workspace(at_once * blocks.entries() * sizeof(Output));
  if (!workspace.data<Output>())
    return std::nullopt;

  Plan first;
  WorkStealingQueue queue(at_once, count, {ChunkPolicy::default_divisor, 1, 1});
  on_each_worker(context.team, at_once, [&](Index worker) {
    Output *const copies = workspace.data<Output>() + worker * blocks.entries();
    queue.run(worker, [&](Range chunk) {
      for (Index index = chunk.begin; index < chunk.end; ++index)
        if (Plan const plan = multiply_blocks(each, problem[index], blocks, copies); index == 0)
          first = plan;
    });
  });
  return first;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::optional<Plan> multiply_widened(Context const &, Problem<T> const &, bool);
TILEMUL_FOR_EACH_NARROW_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
