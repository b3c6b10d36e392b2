#pragma once

#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {

/// KC rows of some columns of B, packed into micro-panels. A is packed as Aᵀ in the same format, so
/// in A·Aᵀ one packed panel can serve as both operands.
template <class T>
class PackedPanel {
public:
  /// The number of entries to allocate for a panel.
  static Index size(Index lanes, Index kc, Index cols) {
    return ceil_div(cols, lanes) * panel_stride(lanes, kc);
  }

  PackedPanel(Microkernels<T> const &kernels, T *memory, Index kc, Range depth, Range cols)
      : kernels_(kernels), memory_(memory), panel_stride_(panel_stride(kernels.lanes, kc)),
        depth_(depth), cols_(cols) {}

  /// Fills some of the panel's columns, which must start a micro-panel.
  void pack(MatrixRef<T const> const &source, Range cols) const {
    kernels_.pack(depth_.size(), cols.size(), strided(source, depth_.begin, cols.begin),
                  {column(cols.begin), kernels_.lanes, panel_stride_});
  }

  /// The panel from column j on, which must start a micro-panel.
  Micropanels<T const> micropanels(Index j) const {
    return {column(j), kernels_.lanes, panel_stride_};
  }

  /// Some columns of one micro-panel, transposed. For a packed Aᵀ these are rows of A.
  MatrixRef<T const> transposed(Range cols) const {
    return {column(cols.begin), cols.size(), depth_.size(), 1, kernels_.lanes};
  }

private:
  /// The stride is an odd multiple of `padding_rows` rows, which keeps neighbouring micro-panels
  /// out of the same cache sets.
  static Index panel_stride(Index lanes, Index kc) {
    constexpr Index padding_rows = 4;
    return (round_up(kc, 2 * padding_rows) + padding_rows) * lanes;
  }

  T *column(Index j) const {
    Index const offset = j - cols_.begin;
    return memory_ + offset / kernels_.lanes * panel_stride_ + offset % kernels_.lanes;
  }

  Microkernels<T> const &kernels_;
  T *memory_;
  Index panel_stride_;
  Range depth_;
  Range cols_;
};

} // namespace tilemul::detail::cpu
