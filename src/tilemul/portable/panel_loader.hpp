#pragma once

// Moves an operand to scratch, in panels of Edge × Depth values.
//
// The operand is indexed (x, p), with p along k: A as it is, B transposed.
// Scratch is indexed (p, x). If k is no multiple of Depth, the first panel starts
// at a negative p, with zeros: the main loop then meets whole panels only.

#include <tilemul/portable/packet.hpp>
#include <tilemul/portable/unroll.hpp>

namespace tilemul::detail::portable {

/// The way that an operand's contiguous lines run, if a kernel is compiled for only one.
enum class Lines { along_k, across_k, either };

/// One GPU thread's share: packets of Width values, at the same place in several lines.
///
/// A move has two halves, fetch() into registers and deposit() into scratch, so
/// that a kernel can compute while the reads are in flight.
template <class T, int Edge, int Depth, int Threads, int Width, Lines Direction>
class TeamPanelLoader {
  using Values = Packet<T, Width>;
  static constexpr int slots = Edge * Depth / Width / Threads;
  static_assert(Threads * Width % Edge == 0 && Threads * Width % Depth == 0 && slots > 0,
                "the team takes whole lines at a time");
  // From one slot to the next, if lines run along k, and if they run across it.
  static constexpr int x_step = Threads * Width / Depth;
  static constexpr int p_step = Threads * Width / Edge;

public:
  /// Fetches the first panel of the rows from `first_x` on.
  KOKKOS_FORCEINLINE_FUNCTION TeamPanelLoader(MatrixRef<T const> const &operand, Index first_x,
                                              unsigned thread)
      : along_k_(Direction == Lines::either ? lies_along_k(operand) : Direction == Lines::along_k),
        // Neighbouring threads read neighbouring addresses.
        x_(along_k_ ? thread * Width / Depth : thread * Width % Edge),
        p_(along_k_ ? thread * Width % Depth : thread * Width / Edge),
        slot_stride_(along_k_ ? x_step * operand.row_stride : p_step * operand.col_stride),
        panel_stride_(Depth * operand.col_stride) {
    int const xs = static_cast<int>(lesser<Index>(operand.rows - first_x, Edge)) - x_;
    slots_inside_ = along_k_ ? (xs + x_step - 1) / x_step : xs > 0 ? slots : 0;
    int const p = p_ - static_cast<int>(-operand.cols & (Depth - 1));
    first_ = &operand(first_x + x_, p);
    TILEMUL_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      bool const inside = slot < slots_inside_ && p + (along_k_ ? 0 : slot * p_step) >= 0;
      held_[slot] = inside ? Values::at(first_[slot * slot_stride_]) : Values{};
    }
  }

  /// Reads the next panel, if it `exists`. Slots beyond the operand keep their zeros.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(bool exists) {
    first_ += panel_stride_;
    T const *from = first_;
    TILEMUL_UNROLL
    for (int slot = 0; slot < slots; ++slot, from += slot_stride_)
      if (exists && slot < slots_inside_)
        held_[slot] = Values::at(*from);
  }

  template <class Panel>
  KOKKOS_FORCEINLINE_FUNCTION void deposit(Panel const &panel) const {
    if (along_k_) {
      TILEMUL_UNROLL
      for (int value = 0; value < slots * Width; ++value)
        panel(p_ + value % Width, x_ + value / Width * x_step) =
            held_[value / Width].lane[value % Width];
    } else {
      TILEMUL_UNROLL
      for (int slot = 0; slot < slots; ++slot)
        Values::at(panel(p_ + slot * p_step, x_)) = held_[slot];
    }
  }

private:
  bool along_k_;
  int x_; // of the first slot, within a panel
  int p_;
  Index slot_stride_;
  Index panel_stride_;
  int slots_inside_;
  T const *first_;
  Values held_[slots];
};

/// The whole move, for a host thread, which is a team by itself.
template <int Edge, int Depth, class T, class Panel>
KOKKOS_FUNCTION void copy_panel(MatrixRef<T const> const &operand, Index first_x, Index first_p,
                                Panel const &panel) {
  MatrixRef<T const> const rows =
      operand.block(first_x, 0, lesser<Index>(operand.rows - first_x, Edge), operand.cols);
  int const skipped = first_p < 0 ? static_cast<int>(-first_p) : 0;
  int const xs = static_cast<int>(rows.rows);
  for (int p = 0; p < Depth; ++p)
    for (int x = p < skipped ? 0 : xs; x < Edge; ++x)
      panel(p, x) = 0;
  if (rows.is_row_major())
    for (int x = 0; x < xs; ++x)
      for (int p = skipped; p < Depth; ++p)
        panel(p, x) = rows(x, first_p + p);
  else
    for (int p = skipped; p < Depth; ++p)
      for (int x = 0; x < xs; ++x)
        panel(p, x) = rows(x, first_p + p);
}

} // namespace tilemul::detail::portable
