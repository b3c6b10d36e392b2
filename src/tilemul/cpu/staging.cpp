#include <tilemul/cpu/staging.hpp>

#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// A side up to this is thin.
constexpr Index max_thin_extent = 32;

/// A block takes whole rows of C if they are no longer than this.
constexpr Index max_row_bytes = 1 << 10;

/// What the buffer has left for sums, after a cache line before them and one after.
constexpr Index max_sums_bytes = thread_buffer_bytes - max_staged_b_bytes - 2 * cache_line_bytes;

/// Whether all of B fits the buffer, so that only m and the batch need cutting.
template <class T>
bool has_small_b(Microkernels<T> const &kernels, Index n, Index k) {
  Index const row_bytes = round_up(n, kernels.lanes) * Index{sizeof(T)};
  return row_bytes <= max_row_bytes && k * row_bytes <= max_staged_b_bytes;
}

/// For a small B: a block is some rows of one product, or several whole products.
template <class T>
void cut_rows_and_batch(Microkernels<T> const &kernels, Index m, Index n, Index k, Staging &plan) {
  // A larger block would overlap memory with arithmetic less, and a smaller one repay its setup
  // less.
  constexpr Index block_bytes = 4 << 10;
  constexpr Index wanted = block_bytes / sizeof(T);
  // Every height of a full micro-tile divides this.
  Index const grain = n > kernels.lanes ? 3 * kernels.mr : max_mr;
  if (m * n > 2 * wanted)
    plan.mc = std::min({m, round_up(wanted / n, grain), max_sums_bytes / Index{sizeof(T)} / n});
  else
    plan.group = std::max<Index>(1, wanted / std::max({m * n, m * k, k * n}));
  if (plan.packs_b)
    plan.group = std::min(plan.group,
                          max_staged_b_bytes / Index{sizeof(T)} / (k * round_up(n, kernels.lanes)));
}

/// For short rows of C and a long k. Each block adds to C, so KC must not be small beside MC.
template <class T>
void cut_depth(Microkernels<T> const &kernels, Index m, Index n, Index k, Staging &plan) {
  constexpr Index size = sizeof(T);
  constexpr Index operand_bytes = 8 << 10;
  plan.mc = std::min(m, max_sums_bytes / size / n);
  plan.kc = std::min({k, std::max(operand_bytes / size / (plan.mc + n), 2 * plan.mc),
                      max_staged_b_bytes / size / round_up(n, kernels.lanes)});
}

/// For long rows of C and a short k. A block has a few rows of B and of C, in runs as long as the
/// buffer allows.
template <class T>
void cut_columns(Machine const &machine, Problem<T> const &problem, Index m, Index n,
                 Staging &plan) {
  constexpr Index size = sizeof(T);
  constexpr Index l2_divisor = 4;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const k = problem.k();
  plan.packs_b |= m > kernels.mr && has_conflicting_rows(problem.b);
  if (m > max_thin_extent)
    plan.mc = plan.packs_b ? max_thin_extent : kernels.mr;
  // The sums fill the buffer, less a line of headroom for each row.
  constexpr Index block_bytes = max_sums_bytes - max_thin_extent * cache_line_bytes;
  Index const run_bytes = block_bytes / std::max(plan.mc, k);
  plan.nc = std::min(n, run_bytes / max_nr_bytes * max_nr_bytes / size);
  if (plan.mc < m) // B is used again, so it must stay in L2
    plan.panel = round_up(machine.caches.l2 / l2_divisor / size / k, plan.nc);
}

/// Spreads the prefetches of a block of an operand over the steps of `tiles` micro-tiles. The
/// operand is A, or the transpose of B, so its rows run along k.
template <class T>
BlockPrefetch spread(bool is_a, MatrixRef<T const> const &block, Index group, Index stride,
                     Index tiles) {
  constexpr Index size = sizeof(T);
  Index const run = ((block.rows - 1) * block.row_stride + 1) * size;
  Index const span = run + ((block.cols - 1) * block.col_stride + (group - 1) * stride) * size;
  if (span <= 2 * group * block.rows * block.cols * size) // dense enough to fetch as one run
    return {is_a, 0, ceil_div(span, tiles), ceil_div(span, tiles * block.cols)};
  if (block.row_stride == 1 && group == 1) // each step of k takes the next run
    return {is_a, 0, ceil_div(run, tiles), block.col_stride * size};
  return {is_a, 0, 0, 0};
}

template <class T>
void plan_prefetches(Microkernels<T> const &kernels, Problem<T> const &problem, Index m, Index n,
                     Staging &plan) {
  constexpr Index distance_bytes = 4 << 10;
  Batch const &batch = problem.batch;
  bool const is_wide = plan.nc < n;
  bool const is_deep = plan.kc < problem.k();
  bool const a_moves = !is_wide && (is_deep || plan.mc < m || batch.a_stride != 0);
  bool const b_moves = is_wide || is_deep || (batch.count > 1 && batch.b_stride != 0);
  Index const tiles = plan.group * kernels.strip_tiles(plan.mc, plan.nc);
  BlockPrefetch const of_a =
      spread(true, problem.a.block(0, 0, plan.mc, plan.kc), plan.group, batch.a_stride, tiles);
  bool const blocks_share_b = batch.count > 1 && plan.mc < m;
  BlockPrefetch of_b =
      spread(false, problem.b.transposed().block(0, 0, plan.nc, plan.kc), plan.group,
             batch.b_stride, blocks_share_b ? tiles * m / plan.mc : tiles);
  if (blocks_share_b)
    of_b.per_row = of_b.per_tile * tiles / plan.mc;
  auto &[one, other] = plan.prefetches;
  one = a_moves ? of_a : of_b;
  other = b_moves ? of_b : one;
  if (one.is_of_a == other.is_of_a) // the two take turns along the same operand
    other.offset = std::min(one.per_tile, one.per_step) / 2;
  Index const lines = (a_moves ? plan.mc : 0) + (other.is_of_a ? 0 : plan.nc);
  plan.prefetch_distance =
      ceil_div(distance_bytes, plan.group * lines * plan.kc * Index{sizeof(T)});
}

} // namespace

template <class T>
bool suits_staging(Microkernels<T> const &kernels, Problem<T> const &problem, CacheLevels levels) {
  Index const m = problem.m();
  Index const n = problem.n();
  Index const k = problem.k();
  if (problem.batch.count > 1)
    return has_small_b(kernels, n, k);
  bool const is_in_l2 = !levels.a_beyond_l2 && !levels.b_beyond_l2 && !levels.c_beyond_l2;
  if (is_in_l2 || problem.coverage.has_symmetry() || problem.c.col_stride != 1)
    return false;
  // With few rows of C, the time goes into reading B, which is fastest a few long rows at a time.
  if (m <= kernels.mr && n * Index{sizeof(T)} > max_row_bytes && k > hardware_prefetch_streams)
    return false;

  // Streaming stores pay while a cache line of C takes few vector multiply-adds. If neither side
  // is thin, it must take very few, because the packed driver makes better use of the caches.
  constexpr Index max_work_if_thin = 48;
  constexpr Index max_work_otherwise = 20;
  bool const is_thin = m <= max_thin_extent || n <= 2 * max_thin_extent;
  Index const work_per_line =
      k * cache_line_bytes / (kernels.lanes * Index{sizeof(T)}) * Parts<T>::count;
  if (can_stream_c(kernels, problem, levels) && k <= max_shallow_k &&
      work_per_line <= (is_thin ? max_work_if_thin : max_work_otherwise))
    return true;

  // Otherwise staging pays where the ordinary micro-kernel is weak: it masks the stores of a narrow
  // C, prefetches only in micro-tiles of the full height, and reads conflicting rows in place.
  if (k > max_thin_extent)
    return problem.b.col_stride == 1 && m <= (n <= max_thin_extent ? max_thin_extent : kernels.mr);
  if (n <= max_thin_extent)
    return n % kernels.lanes != 0;
  return m > kernels.mr && m <= max_thin_extent &&
         (m % kernels.mr != 0 || has_conflicting_rows(problem.b));
}

template <class T>
Staging plan_staging(Machine const &machine, Problem<T> const &problem, Index m, Index n) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const k = problem.k();
  Staging plan{n, 1, m, n, k, problem.b.col_stride != 1, 0, {}};
  if (has_small_b(kernels, n, k))
    cut_rows_and_batch(kernels, m, n, k, plan);
  else if (n * Index{sizeof(T)} <= max_row_bytes)
    cut_depth(kernels, m, n, k, plan);
  else
    cut_columns(machine, problem, m, n, plan);
  plan_prefetches(kernels, problem, m, n, plan);
  return plan;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool suits_staging(Microkernels<T> const &, Problem<T> const &, CacheLevels);           \
  template Staging plan_staging(Machine const &, Problem<T> const &, Index, Index);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
