#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/portable/unroll.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace tilemul::detail::portable {

/// Values that move together: compilers turn an aligned copy of up to 16 bytes
/// into one instruction, with no need for intrinsics.
template <class T, int Width>
struct alignas(Width * sizeof(T)) Packet {
  T lane[Width];

  KOKKOS_FUNCTION static Packet &at(T &first) { return reinterpret_cast<Packet &>(first); }
  KOKKOS_FUNCTION static Packet const &at(T const &first) {
    return reinterpret_cast<Packet const &>(first);
  }
};

template <class T>
inline constexpr int widest_packet = 16 / sizeof(T);

/// Whether a matrix consists of whole, aligned packets along its contiguous direction.
template <class T>
bool has_whole_packets(MatrixRef<T const> matrix) {
  constexpr int width = widest_packet<T>;
  if (matrix.col_stride > matrix.row_stride)
    matrix = matrix.transposed();
  return matrix.col_stride == 1 && matrix.row_stride % width == 0 && matrix.cols % width == 0 &&
         reinterpret_cast<std::uintptr_t>(matrix.data) % alignof(Packet<T, width>) == 0;
}

/// One thread's share in moving Edge × Depth panels of an operand to scratch.
///
/// The move has two halves, fetch() into registers and deposit() into scratch,
/// so that a kernel can compute while the reads are in flight. The operand is
/// indexed (x, p), with p along k: A as it is, B transposed. Scratch is indexed (p, x).
template <class T, int Edge, int Depth, int Threads, int Width>
class PanelLoader {
  using Values = Packet<T, Width>;
  static constexpr int slots = Edge * Depth / Width / Threads;
  static_assert(slots * Width * Threads == Edge * Depth, "the threads share a panel evenly");

  struct Cell {
    int x;
    int p;
  };

public:
  /// Starts at the panel whose corner is (first_x, 0).
  KOKKOS_FUNCTION PanelLoader(MatrixRef<T const> const &operand, Index first_x, int thread)
      : operand_(operand), along_k_(operand.col_stride <= operand.row_stride), thread_(thread),
        xs_left_(static_cast<int>(lesser<Index>(operand.rows - first_x, Edge))) {
    Cell const first = along_k_ ? cell<true>(thread) : cell<false>(thread);
    next_ = &operand(first_x + first.x, first.p);
  }

  /// Reads the next panel, of which `depth` steps lie inside the operand.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(int depth) {
    if (xs_left_ == Edge && depth == Depth)
      along_k_ ? fetch<true, false>(depth) : fetch<false, false>(depth);
    else
      along_k_ ? fetch<true, true>(depth) : fetch<false, true>(depth);
    next_ += Depth * operand_.col_stride;
  }

  template <class Panel>
  KOKKOS_FORCEINLINE_FUNCTION void deposit(Panel const &panel) const {
    along_k_ ? deposit<true>(panel) : deposit<false>(panel);
  }

private:
  /// Packets are numbered along the operand's contiguous direction, so that
  /// neighbouring threads read neighbouring addresses.
  template <bool AlongK>
  KOKKOS_FUNCTION static Cell cell(unsigned packet) {
    constexpr unsigned per_line = (AlongK ? Depth : Edge) / Width;
    int const line = packet / per_line;
    int const place = packet % per_line * Width;
    return AlongK ? Cell{line, place} : Cell{place, line};
  }

  template <bool AlongK, bool Ragged>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(int depth) {
    Cell const first = cell<AlongK>(thread_);
    TILEMUL_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      Cell const step = cell<AlongK>(slot * Threads);
      if (!Ragged || (first.x + step.x < xs_left_ && first.p + step.p < depth))
        held_[slot] =
            Values::at(next_[step.x * operand_.row_stride + step.p * operand_.col_stride]);
      else
        held_[slot] = Values{};
    }
  }

  template <bool AlongK, class Panel>
  KOKKOS_FORCEINLINE_FUNCTION void deposit(Panel const &panel) const {
    Cell const first = cell<AlongK>(thread_);
    TILEMUL_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      Cell const step = cell<AlongK>(slot * Threads);
      int const x = first.x + step.x;
      int const p = first.p + step.p;
      if constexpr (AlongK) {
        TILEMUL_UNROLL
        for (int lane = 0; lane < Width; ++lane)
          panel(p + lane, x) = held_[slot].lane[lane];
      } else {
        Values::at(panel(p, x)) = held_[slot];
      }
    }
  }

  MatrixRef<T const> const &operand_;
  bool along_k_;
  int thread_;
  int xs_left_;
  T const *next_; // this thread's first packet of the next panel
  Values held_[slots];
};

} // namespace tilemul::detail::portable
