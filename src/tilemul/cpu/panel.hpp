#pragma once

#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {

/// Some columns of B over one step of k, packed into slivers. Aᵀ takes the same
/// format, so in A·Aᵀ one panel can serve as both operands.
template <class T>
class Panel {
public:
  /// The entries that a panel takes.
  static Index size(Index lanes, Index max_depth, Index cols) {
    return ceil_div(cols, lanes) * sliver_stride(lanes, max_depth);
  }

  Panel(Microkernels<T> const &kernels, T *memory, Index max_depth, Range depth, Range cols)
      : kernels_(kernels), memory_(memory), sliver_stride_(sliver_stride(kernels.lanes, max_depth)),
        depth_(depth), cols_(cols) {}

  /// Fills one of `shares` of the panel.
  void pack(MatrixRef<T const> const &source, Index share = 0, Index shares = 1) const {
    // Cut across the source's lines in memory, so that each is read in one go.
    bool const by_rows = source.is_row_major();
    Cut const cut = Cut::into(shares, by_rows ? depth_ : cols_, by_rows ? 8 : kernels_.lanes);
    if (share >= cut.parts())
      return;
    Range const rows = by_rows ? cut[share] : depth_;
    Range const cols = by_rows ? cols_ : cut[share];
    kernels_.copy(rows.size(), cols.size(), strided(source, rows.begin, cols.begin),
                  {column(cols.begin) + (rows.begin - depth_.begin) * kernels_.lanes,
                   kernels_.lanes, sliver_stride_});
  }

  /// From column j on, which must start a sliver.
  Slivers<T const> slivers(Index j) const { return {column(j), kernels_.lanes, sliver_stride_}; }

  /// Columns of one sliver, as rows of the source's transpose.
  MatrixRef<T const> transposed(Range cols) const {
    return {column(cols.begin), cols.size(), depth_.size(), 1, kernels_.lanes};
  }

private:
  /// A few more rows keep neighbouring slivers out of the same cache sets.
  static Index sliver_stride(Index lanes, Index max_depth) {
    return (round_up(max_depth, 8) + 4) * lanes;
  }

  T *column(Index j) const {
    Index const offset = j - cols_.begin;
    return memory_ + offset / kernels_.lanes * sliver_stride_ + offset % kernels_.lanes;
  }

  Microkernels<T> const &kernels_;
  T *memory_;
  Index sliver_stride_;
  Range depth_;
  Range cols_;
};

} // namespace tilemul::detail::cpu
