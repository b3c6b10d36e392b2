#pragma once

#include <tilemul/portable/blocked/packet.hpp>
#include <tilemul/portable/loop_hints.hpp>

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

  // So many of a block's rows, and of its columns, are neighbours in the tile.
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
    for (int r = 0; r < MR; ++r) {
      TILEMUL_UNROLL_ON_GPU
      for (int step = 0; step < NR; ++step) {
        int const c = serpentine(r, step);
        sums_[r][c] += fragments.a[r / row_packet].lane[r % row_packet] *
                       fragments.b[c / col_packet].lane[c % col_packet];
      }
    }
  }

  /// The host's form: the updates of two whole panels, for every block of the tile.
  template <int Depth, int Pitch>
  TILEMUL_ALSO_FOR_AVX2 KOKKOS_FUNCTION static void accumulate_panels(RegisterBlock *blocks,
                                                                      T const *a, T const *b) {
    for (int block = 0; block < per_tile; ++block) {
      T sums[MR][NR] = {}; // a local array, because only that stays in registers
      for (int p = 0; p < Depth; ++p) {
        T const *const a_fragment = a + p * Pitch + tile_row(block, 0);
        T const *const b_fragment = b + p * Pitch + tile_col(block, 0);
        for (int r = 0; r < MR; ++r) {
          TILEMUL_SIMD
          for (int c = 0; c < NR; ++c)
            sums[r][c] += a_fragment[r] * b_fragment[c];
        }
      }
      for (int r = 0; r < MR; ++r) {
        TILEMUL_SIMD
        for (int c = 0; c < NR; ++c)
          blocks[block].sums_[r][c] += sums[r][c];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int r, int c) const { return sums_[r][c]; }

  // The index maps: where row r and column c of block number `block` lie in the tile.
  //
  // On the host a block is a rectangle. On a GPU its packets are interleaved with those of the
  // other blocks, so that neighbouring threads read neighbouring packets of scratch. The blocks
  // are numbered in a zigzag through two rows: a warp then reads fewer distinct packets, which
  // halves the time that its read takes.

  KOKKOS_FUNCTION static int tile_row(unsigned block, int r) {
    if constexpr (is_host_space<Space>)
      return block / blocks_across * MR + r;
    int const down = block / (2 * blocks_across) * 2 + block % 2;
    return (r / row_packet * blocks_down + down) * row_packet + r % row_packet;
  }

  KOKKOS_FUNCTION static int tile_col(unsigned block, int c) {
    if constexpr (is_host_space<Space>)
      return block % blocks_across * NR + c;
    int const across = block / 2 % blocks_across;
    return (c / col_packet * blocks_across + across) * col_packet + c % col_packet;
  }

private:
  /// Goes through every second row backwards. Each multiply-add then shares an operand with
  /// the one before, which a GPU need not read from its register file again.
  KOKKOS_FORCEINLINE_FUNCTION static int serpentine(int r, int step) {
    return r % 2 == 0 ? step : NR - 1 - step;
  }

  T sums_[MR][NR] = {};
};

} // namespace tilemul::detail::blocked
