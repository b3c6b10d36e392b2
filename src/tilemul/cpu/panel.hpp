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

  /// Fills some of the panel's columns, which must start a sliver.
  void pack(MatrixRef<T const> const &source, Range cols) const {
    kernels_.copy(depth_.size(), cols.size(), strided(source, depth_.begin, cols.begin),
                  {column(cols.begin), kernels_.lanes, sliver_stride_});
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
