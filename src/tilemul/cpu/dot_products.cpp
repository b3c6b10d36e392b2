// Computes each entry of C as a dot product of a row-major A and a column-major B, both read in
// place. It suits a small or thin C with a long k, where packing would cost more than it saves.

#include <tilemul/cpu/prefetch.hpp>
#include <tilemul/cpu/serial.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// If C has no more rows or columns than this, the larger operand is read from memory only once.
constexpr Index max_narrow_extent = 6;

/// The largest C that is not thin for which dot products still win.
constexpr Index max_extent = 32;
constexpr Index max_extent_of_aligned_aat = 80;

/// An operand beyond this size comes from memory, and its blocks must stay in L2 for reuse.
constexpr Index min_uncached_bytes = 4 << 20;

// KC is chosen so that the rows and columns that are reused take at most a quarter of L2, which
// leaves room to prefetch the next KC block. Unless C is thin, the columns of B in one micro-tile,
// which are at most six, must also fit half of L1.
constexpr Index kc_l2_divisor = 4;
constexpr Index kc_l1_divisor = 12;

} // namespace

template <class T>
bool suits_dot_products(Microkernels<T> const &kernels, Problem<T> const &problem) {
  if (!kernels.macrokernel_dots || problem.a.col_stride != 1 || problem.b.row_stride != 1 ||
      !kernels_can_write_c(problem))
    return false;
  // Summing across the lanes at the end must cost less than transposing B would.
  auto const [shorter, longer] = std::minmax({problem.m(), problem.n()});
  if (problem.m() == 1 && problem.n() >= kernels.lanes) // isa/gemv.hpp does that in whole vectors
    return problem.k() > 1;
  if (shorter <= max_narrow_extent)
    return problem.k() >= 2 * shorter * kernels.lanes;
  if (!problem.is_aat() && problem.k() * shorter * Index{sizeof(T)} > min_uncached_bytes &&
      has_conflicting_rows(problem.b.transposed()))
    return false;
  // Larger operands come from L2, whose bandwidth suffices only if B is A and its rows are whole
  // cache lines. Only the stride is tested: the result's bits must not depend on an address.
  bool const has_one_aligned_operand =
      problem.is_aat() && problem.a.row_stride * sizeof(T) % cache_line_bytes == 0;
  return longer <= (has_one_aligned_operand ? max_extent_of_aligned_aat : max_extent) &&
         problem.k() >= longer * kernels.lanes;
}

template <class T>
void multiply_by_dot_products(Machine const &machine, Problem<T> const &problem, Range rows,
                              Range cols) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Coverage const coverage = problem.coverage;
  Index const shorter = std::min(rows.size(), cols.size());
  bool const is_thin =
      shorter <= max_narrow_extent || rows.size() + cols.size() <= hardware_prefetch_streams;
  bool const b_is_a = problem.is_aat() && rows.begin == cols.begin && rows.end == cols.end;
  Index kc_bytes =
      machine.caches.l2 / kc_l2_divisor / (is_thin || b_is_a ? shorter : rows.size() + cols.size());
  if (!is_thin)
    kc_bytes = std::min(kc_bytes, machine.caches.l1 / kc_l1_divisor);
  Partition const kc_blocks =
      Partition::with_max_size(kc_bytes / Index{sizeof(T)}, {0, problem.k()}, kernels.lanes);

  for (Index pc = 0; pc < kc_blocks.parts(); ++pc) {
    Range const depth = kc_blocks[pc];
    PrefetchPlanner planner;
    if (!is_thin && pc + 1 < kc_blocks.parts()) {
      planner.add(part(problem.a, rows, kc_blocks[pc + 1]));
      if (!b_is_a)
        planner.add(part(problem.b, kc_blocks[pc + 1], cols));
    }
    // In this kernel an entry of C takes a whole register, and one step covers `lanes` of k.
    PrefetchPlan *const prefetch =
        planner.in_bursts(kernels, computed_entries(coverage, rows, cols) * kernels.lanes,
                          ceil_div(depth.size(), kernels.lanes));
    kernels.macrokernel_dots({rows.size(), cols.size(), depth.size(), problem.alpha,
                              pc == 0 ? problem.beta : T(1), &problem.a(rows.begin, depth.begin),
                              problem.a.row_stride, &problem.b(depth.begin, cols.begin),
                              problem.b.col_stride, &problem.c(rows.begin, cols.begin),
                              problem.c.row_stride, written_diagonals(coverage, rows, cols),
                              prefetch});
  }
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool suits_dot_products(Microkernels<T> const &, Problem<T> const &);                   \
  template void multiply_by_dot_products(Machine const &, Problem<T> const &, Range, Range);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
