#pragma once

#include <tilemul/core/complex.hpp>
#include <tilemul/portable/loop_hints.hpp>
#include <tilemul/portable/packet.hpp>

namespace tilemul::detail::blocked {

/// MR × NR of the sums of a tile of Edge × Edge, for one thread to keep in registers.
template <class Space, class T, int Edge, int MR, int NR>
class RegisterBlock {
  static constexpr int blocks_down = Edge / MR;
  static constexpr int blocks_across = Edge / NR;

public:
  static constexpr int edge = Edge;
  static constexpr int rows = MR;
  static constexpr int cols = NR;
  static constexpr int per_tile = blocks_down * blocks_across;

  /// The registers that a thread may use for the sums, the operands and its addresses, in bytes.
  static constexpr int sum_bytes = MR * NR * sizeof(T);
  static constexpr int register_bytes = sum_bytes <= 16 ? 320 : sum_bytes <= 256 ? 512 : 1024;

  // A block's rows, and its columns, come in packets that are neighbours in the tile.
  static constexpr int row_packet = lesser(MR, packet_width<Space, T>);
  static constexpr int col_packet = lesser(NR, packet_width<Space, T>);
  using Rows = Packet<T, row_packet>;
  using Cols = Packet<T, col_packet>;

  /// The column of A and the row of B that a block needs for one value of k.
  struct Fragments {
    Rows a[MR / row_packet];
    Cols b[NR / col_packet];
  };

  /// Reads the fragments of block number `block` from row p of two panels.
  template <class Panel>
  KOKKOS_FORCEINLINE_FUNCTION static Fragments load(int block, Panel const &a, Panel const &b,
                                                    int p) {
    Fragments fragments;
    TILEMUL_UNROLL_ON_GPU
    for (int r = 0; r < MR; r += row_packet)
      fragments.a[r / row_packet] = Rows::at(a(p, tile_row(block, r)));
    TILEMUL_UNROLL_ON_GPU
    for (int c = 0; c < NR; c += col_packet)
      fragments.b[c / col_packet] = Cols::at(b(p, tile_col(block, c)));
    return fragments;
  }

  /// The rank-1 update: MR + NR values feed MR·NR multiply-adds.
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Fragments const &fragments) {
    TILEMUL_UNROLL_ON_GPU
    for (int step = 0; step < MR * NR; ++step) {
      int const r = by_columns ? serpentine<MR>(step) : step / NR;
      int const c = by_columns ? step / MR : serpentine<NR>(step);
      add_product(sums_[r][c], fragments.a[r / row_packet].lane[r % row_packet],
                  fragments.b[c / col_packet].lane[c % col_packet]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int r, int c) const { return sums_[r][c]; }

  // The index maps: where row r and column c of block number `block` lie in the tile.
  //
  // A block's packets are interleaved with those of the other blocks, so that neighbouring
  // threads read neighbouring packets of scratch. The blocks are numbered in a zigzag through two
  // rows: a warp then reads fewer distinct packets, which halves the time that its read takes.

  KOKKOS_FUNCTION static int tile_row(unsigned block, int r) {
    int const down = block / (2 * blocks_across) * 2 + block % 2;
    return (r / row_packet * blocks_down + down) * row_packet + r % row_packet;
  }

  KOKKOS_FUNCTION static int tile_col(unsigned block, int c) {
    int const across = block / 2 % blocks_across;
    return (c / col_packet * blocks_across + across) * col_packet + c % col_packet;
  }

private:
  /// Goes through every second line backwards. Each multiply-add then shares an operand with
  /// the one before, which a GPU need not read from its register file again.
  template <int Length>
  KOKKOS_FORCEINLINE_FUNCTION static int serpentine(int step) {
    return step / Length % 2 == 0 ? step % Length : Length - 1 - step % Length;
  }
  /// nvcc keeps more of that sharing if the lines are rows for floats, and columns for doubles.
  static constexpr bool by_columns = sizeof(T) > sizeof(float);

  T sums_[MR][NR] = {};
};

} // namespace tilemul::detail::blocked
