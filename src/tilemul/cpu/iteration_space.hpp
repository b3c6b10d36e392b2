#pragma once

// Which entries of C are computed, and how they are numbered so that threads can divide them.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// A symmetric product computes the lower triangle, unless only the upper one is wanted. That one
/// needs no mirroring, because (i, j) and (j, i) are sums of the same terms.
inline bool computes_upper(Coverage coverage) { return coverage.fill == Fill::upper; }

/// The coverage of a copy of C that holds only the computed entries.
inline Coverage computed_part(Coverage coverage) {
  if (coverage.has_symmetry() && coverage.fill == Fill::full)
    coverage.fill = Fill::lower;
  return coverage;
}

/// The part of `rows` that has computed entries within `cols`.
inline Range computed_rows(Coverage coverage, Range rows, Range cols) {
  if (!coverage.has_symmetry())
    return rows;
  return intersect(rows,
                   computes_upper(coverage) ? Range{0, cols.end} : Range{cols.begin, rows.end});
}

/// How many entries of C(rows, cols) are computed.
Index computed_entries(Coverage coverage, Range rows, Range cols);

/// The loops over NC blocks and over rows, collapsed into one index that counts computed entries:
/// down the first block of columns, then down the second, and so on. Equal chunks of this index
/// are equal work even in a triangle, and they divide C by both rows and columns.
class IterationSpace {
public:
  /// Chunks are rounded to whole micro-panels of `mr` rows.
  IterationSpace(Coverage coverage, Range rows, Partition const &nc_blocks, Index mr)
      : coverage_(coverage), rows_(rows), nc_blocks_(nc_blocks), mr_(mr) {}

  Index length() const { return computed_entries(coverage_, rows_, nc_blocks_.whole()); }

  /// Calls body(rows, cols) for each NC block that the chunk overlaps.
  template <class Body>
  void for_each_block(Range chunk, Body const &body) const {
    for (Index block = 0, start = 0; block < nc_blocks_.parts() && start < chunk.end; ++block) {
      Range const cols = nc_blocks_[block];
      Index const entries = computed_entries(coverage_, rows_, cols);
      if (chunk.begin < start + entries) {
        Range const rows{row_at(chunk.begin - start, cols), row_at(chunk.end - start, cols)};
        if (!rows.empty())
          body(rows, cols);
      }
      start += entries;
    }
  }

private:
  /// The micro-panel boundary that has about `entries` of the block's computed entries above it.
  Index row_at(Index entries, Range cols) const;

  Coverage coverage_;
  Range rows_;
  Partition nc_blocks_;
  Index mr_;
};

} // namespace tilemul::detail::cpu
