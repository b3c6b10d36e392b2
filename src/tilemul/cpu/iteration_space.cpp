#include <tilemul/cpu/iteration_space.hpp>

namespace tilemul::detail::cpu {
namespace {

/// The entries of `cols` that lie left of the diagonal, in rows 0 to end − 1.
Index below_diagonal(Index end, Range cols) {
  Index const partial = std::clamp<Index>(end - cols.begin, 0, cols.size());
  return partial * (partial - 1) / 2 + std::max<Index>(end - cols.end, 0) * cols.size();
}

} // namespace

Index computed_entries(Coverage coverage, Range rows, Range cols) {
  Index const all = rows.size() * cols.size();
  if (!coverage.has_symmetry())
    return all;
  Index const below = below_diagonal(rows.end, cols) - below_diagonal(rows.begin, cols);
  Range const diagonal = intersect(rows, cols);
  return computes_upper(coverage) ? all - below : below + std::max<Index>(diagonal.size(), 0);
}

Index IterationSpace::row_at(Index entries, Range cols) const {
  Range const rows = computed_rows(coverage_, rows_, cols);
  auto const boundary = [&](Index panel) { return std::min(rows.begin + panel * mr_, rows.end); };
  // A worker must pack the block of B before it can compute any row, which one micro-panel does
  // not repay. So a boundary that close to either end moves to the end.
  constexpr Index max_margin_divisor = 16; // bounds the imbalance that this causes
  Index const margin = mr_ * cols.size();
  Index const all = computed_entries(coverage_, rows, cols);
  if (entries <= std::min(margin, all / max_margin_divisor))
    return rows.begin;
  if (all - entries <= std::min(margin, all / max_margin_divisor))
    return rows.end;

  Index low = 0; // a binary search over the micro-panels
  for (Index high = ceil_div(rows.size(), mr_); low < high;) {
    Index const panel = (low + high) / 2;
    Index const middle = (boundary(panel) + boundary(panel + 1)) / 2;
    if (computed_entries(coverage_, {rows.begin, middle}, cols) < entries)
      low = panel + 1;
    else
      high = panel;
  }
  return boundary(low);
}

} // namespace tilemul::detail::cpu
