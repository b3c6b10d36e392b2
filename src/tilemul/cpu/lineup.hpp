#pragma once

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// A product that is symmetric gives the same bits for (i, j) and (j, i), so the
/// upper triangle alone is summed where it lies, and needs no mirroring.
inline bool sums_upper(Coverage coverage) { return coverage.fill == Fill::upper; }

/// Those of `rows` in which something is summed for `cols`.
inline Range summed_rows(Coverage coverage, Range rows, Range cols) {
  if (!coverage.symmetric)
    return rows;
  return intersect(rows, sums_upper(coverage) ? Range{0, cols.end} : Range{cols.begin, rows.end});
}

/// How many entries of a block of C are summed.
Index summed_entries(Coverage coverage, Range rows, Range cols);

/// The summed entries of a part of C, lined up down one block of columns after
/// another. Equal stretches of this line are equal work, also in a triangle, and
/// they split C both ways.
class Lineup {
public:
  /// Rows are handed out in strips of `strip_rows`.
  Lineup(Coverage coverage, Range rows, Cut const &blocks, Index strip_rows)
      : coverage_(coverage), rows_(rows), blocks_(blocks), strip_rows_(strip_rows) {}

  Index length() const { return summed_entries(coverage_, rows_, blocks_.whole()); }

  /// Calls body(rows, cols) for each block that the stretch reaches into.
  template <class Body>
  void for_each_block(Range stretch, Body const &body) const {
    for (Index block = 0, start = 0; block < blocks_.parts() && start < stretch.end; ++block) {
      Range const cols = blocks_[block];
      Index const entries = summed_entries(coverage_, rows_, cols);
      if (stretch.begin < start + entries) {
        Range const rows{row_at(stretch.begin - start, cols), row_at(stretch.end - start, cols)};
        if (!rows.empty())
          body(rows, cols);
      }
      start += entries;
    }
  }

private:
  /// The edge of a strip that has about that many of the block's entries above it.
  Index row_at(Index entries, Range cols) const;

  Coverage coverage_;
  Range rows_;
  Cut blocks_;
  Index strip_rows_;
};

} // namespace tilemul::detail::cpu
