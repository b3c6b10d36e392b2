// Dot products of a row-major A and a column-major B, both read where they lie.

#include <tilemul/cpu/blocks.hpp>
#include <tilemul/cpu/lookahead.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// With no more rows or columns than this, the other operand passes only once.
constexpr Index thin = 6;

} // namespace

template <class T>
bool suits_dots(Microkernels<T> const &kernels, Problem<T> const &problem) {
  if (problem.a.col_stride != 1 || problem.b.row_stride != 1 || !takes_vectors(problem))
    return false;
  // Summing across the lanes at the end must cost less than transposing B would.
  auto const [shorter, longer] = std::minmax({problem.m(), problem.n()});
  if (shorter <= thin)
    return problem.k() >= 2 * shorter * kernels.lanes;
  // Larger operands come from L2, which keeps up only with one of them, in whole
  // cache lines. The address is not asked, lest it change the result's bits.
  bool const streams_well =
      problem.coverage.symmetric && problem.a.row_stride * sizeof(T) % cache_line_bytes == 0;
  return longer <= (streams_well ? 80 : 32) && problem.k() >= longer * kernels.lanes;
}

template <class T>
void multiply_by_dots(Machine const &machine, Problem<T> const &problem, Range rows, Range cols) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Coverage const coverage = problem.coverage;
  Index const shorter = std::min(rows.size(), cols.size());
  bool const is_thin = shorter <= thin;
  bool const b_is_a = coverage.symmetric && rows.begin == cols.begin && rows.end == cols.end;
  // The rows and columns that are used again wait in L2, beside the next step's.
  Index step_bytes =
      machine.caches.l2 / 4 / (is_thin || b_is_a ? shorter : rows.size() + cols.size());
  if (!is_thin) // and a tile's columns in L1
    step_bytes = std::min(step_bytes, machine.caches.l1 / 12);
  Cut const depths = Cut::within(step_bytes / Index{sizeof(T)}, {0, problem.k()}, kernels.lanes);

  for (Index step = 0; step < depths.parts(); ++step) {
    Range const depth = depths[step];
    Wishes wishes;
    if (!is_thin && step + 1 < depths.parts()) {
      wishes.add(part(problem.a, rows, depths[step + 1]));
      if (!b_is_a)
        wishes.add(part(problem.b, depths[step + 1], cols));
    }
    // Here an entry takes a whole register, and a step covers as many of k.
    Lookahead *const lookahead =
        wishes.spread_over(kernels, summed_entries(coverage, rows, cols) * kernels.lanes,
                           ceil_div(depth.size(), kernels.lanes));
    kernels.multiply_dots({rows.size(), cols.size(), depth.size(), problem.alpha,
                           step == 0 ? problem.beta : T(1), &problem.a(rows.begin, depth.begin),
                           problem.a.row_stride, &problem.b(depth.begin, cols.begin),
                           problem.b.col_stride, &problem.c(rows.begin, cols.begin),
                           problem.c.row_stride, written_diagonals(coverage, rows, cols),
                           lookahead});
  }
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool suits_dots(Microkernels<T> const &, Problem<T> const &);                           \
  template void multiply_by_dots(Machine const &, Problem<T> const &, Range, Range);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
