#pragma once

// Moves an operand from memory to scratch, in panels of Edge × Depth values.
//
// An operand is A, or B transposed. It is indexed (x, p), with p along k. A panel in scratch is
// indexed (p, x), so that the values which a thread needs for one p lie side by side.

#include <tilemul/core/signatures.hpp>
#include <tilemul/portable/loop_hints.hpp>
#include <tilemul/portable/packet.hpp>

namespace tilemul::detail::blocked {

/// The direction in which an operand is contiguous, if the kernel is compiled for only one.
enum class Major { k, mn, either };

template <class T>
KOKKOS_FUNCTION bool is_k_major(MatrixRef<T const> const &operand) {
  return operand.col_stride <= operand.row_stride;
}

/// How a kernel reads its operands: `Width` values at a time, and in which directions.
template <int Width, Major A = Major::either, Major B = Major::either>
struct Loads {
  static constexpr int width = Width;
  static constexpr Major a = A;
  static constexpr Major b = B;
};

/// If k is no multiple of the depth, the first panel starts at a negative p and is padded with
/// zeros. The main loop then meets whole panels only. The depth is a power of two.
KOKKOS_INLINE_FUNCTION int first_panel_start(Index k, int depth) {
  return -static_cast<int>(-k & (depth - 1));
}

/// One GPU thread's share of the move: a few packets, each at the same place in its line.
///
/// The move has two halves, from memory to registers and from there to scratch, so that the
/// kernel can compute while the reads are in flight.
template <class T, int Edge, int Depth, int Threads, int Width, Major Direction>
class PanelLoader {
  using Values = Packet<T, Width>;
  using Sum = AccumulatorOf<T>;
  using Widened = Packet<Sum, Width>;
  static constexpr int packets = Edge * Depth / Width / Threads;
  static_assert(Threads * Width % Edge == 0 && Threads * Width % Depth == 0 && packets > 0,
                "the team takes whole lines at a time");
  // From one of a thread's packets to the next, if the operand is k-major, and if it is not.
  static constexpr int x_step = Threads * Width / Depth;
  static constexpr int p_step = Threads * Width / Edge;

public:
  /// Prefetches the first panel of the rows from `first_x` on.
  KOKKOS_FORCEINLINE_FUNCTION PanelLoader(MatrixRef<T const> const &operand, Index first_x,
                                          unsigned thread)
      : k_major_(Direction == Major::either ? is_k_major(operand) : Direction == Major::k),
        // Neighbouring threads read neighbouring addresses.
        x_(k_major_ ? thread * Width / Depth : thread * Width % Edge),
        p_(k_major_ ? thread * Width % Depth : thread * Width / Edge),
        packet_stride_(k_major_ ? x_step * operand.row_stride : p_step * operand.col_stride),
        panel_stride_(Depth * operand.col_stride) {
    int const rows_left = static_cast<int>(lesser<Index>(operand.rows - first_x, Edge)) - x_;
    packets_inside_ = k_major_ ? (rows_left + x_step - 1) / x_step : rows_left > 0 ? packets : 0;
    int const p = p_ + first_panel_start(operand.cols, Depth);
    first_ = &operand(first_x + x_, p);
    TILEMUL_UNROLL_ON_GPU
    for (int packet = 0; packet < packets; ++packet) {
      bool const inside = packet < packets_inside_ && p + (k_major_ ? 0 : packet * p_step) >= 0;
      held_[packet] = inside ? Values::at(first_[packet * packet_stride_]) : Values{};
    }
  }

  /// Reads the next panel into registers, if there is one. Packets beyond the operand stay zero.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_if(bool exists) {
    first_ += panel_stride_;
    T const *from = first_;
    TILEMUL_UNROLL_ON_GPU
    for (int packet = 0; packet < packets; ++packet, from += packet_stride_)
      if (exists && packet < packets_inside_)
        held_[packet] = Values::at(*from);
  }

  /// Writes what was prefetched to scratch. A k-major operand is transposed on the way.
  template <class Panel>
  KOKKOS_FORCEINLINE_FUNCTION void store(Panel const &panel, bool conjugates) const {
    if (k_major_) {
      TILEMUL_UNROLL_ON_GPU
      for (int value = 0; value < packets * Width; ++value)
        panel(p_ + value % Width, x_ + value / Width * x_step) =
            conjugate_if(conjugates, Sum(held_[value / Width].lane[value % Width]));
    } else {
      TILEMUL_UNROLL_ON_GPU
      for (int packet = 0; packet < packets; ++packet)
        Widened::at(panel(p_ + packet * p_step, x_)) = Widened::of(
            [&](int lane) { return conjugate_if(conjugates, Sum(held_[packet].lane[lane])); });
    }
  }

private:
  bool k_major_;
  int x_; // of the thread's first packet, within a panel
  int p_;
  Index packet_stride_;
  Index panel_stride_;
  int packets_inside_;
  T const *first_;
  Values held_[packets];
};

} // namespace tilemul::detail::blocked
