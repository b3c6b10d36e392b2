#include <tilemul/cpu/lineup.hpp>

namespace tilemul::detail::cpu {
namespace {

/// The entries of `cols` that lie left of the diagonal, in rows 0 to end − 1.
Index below_diagonal(Index end, Range cols) {
  Index const partial = std::clamp<Index>(end - cols.begin, 0, cols.size());
  return partial * (partial - 1) / 2 + std::max<Index>(end - cols.end, 0) * cols.size();
}

} // namespace

Index summed_entries(Coverage coverage, Range rows, Range cols) {
  Index const all = rows.size() * cols.size();
  if (!coverage.symmetric)
    return all;
  Index const below = below_diagonal(rows.end, cols) - below_diagonal(rows.begin, cols);
  Range const diagonal = intersect(rows, cols);
  return sums_upper(coverage) ? all - below : below + std::max<Index>(diagonal.size(), 0);
}

Index Lineup::row_at(Index entries, Range cols) const {
  Range const rows = summed_rows(coverage_, rows_, cols);
  auto const edge = [&](Index strip) {
    return std::min(rows.begin + strip * strip_rows_, rows.end);
  };
  // A strip or so at either end is not worth another worker's copy of the block.
  Index const margin = strip_rows_ * cols.size();
  Index const all = summed_entries(coverage_, rows, cols);
  if (entries <= std::min(margin, all / 16))
    return rows.begin;
  if (all - entries <= std::min(margin, all / 16))
    return rows.end;

  Index low = 0;
  for (Index high = ceil_div(rows.size(), strip_rows_); low < high;) {
    Index const strip = (low + high) / 2;
    Index const middle = (edge(strip) + edge(strip + 1)) / 2;
    if (summed_entries(coverage_, {rows.begin, middle}, cols) < entries)
      low = strip + 1;
    else
      high = strip;
  }
  return edge(low);
}

} // namespace tilemul::detail::cpu
