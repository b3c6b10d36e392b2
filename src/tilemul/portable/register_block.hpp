#pragma once

#include <tilemul/core/tile_grid.hpp>
#include <tilemul/portable/host_vectors.hpp>
#include <tilemul/portable/operands.hpp>
#include <tilemul/portable/packet.hpp>
#include <tilemul/portable/unroll.hpp>

namespace tilemul::detail::portable {

/// R × C sums of a tile of Edge × Edge, for a thread to keep in registers.
///
/// On a GPU its rows are not consecutive: they come in packets, dealt in turn to
/// the blocks of the tile, so that neighbouring threads read neighbouring packets
/// of scratch. Columns likewise.
template <class T, int Edge, int R, int C, bool OnHost>
class RegisterBlock {
  static constexpr int blocks_down = Edge / R;
  static constexpr int blocks_across = Edge / C;
  static constexpr int row_packet = lesser(R, widest_packet<T>);
  static constexpr int col_packet = lesser(C, widest_packet<T>);
  using Rows = Packet<T, row_packet>;
  using Cols = Packet<T, col_packet>;

public:
  static constexpr int per_tile = blocks_down * blocks_across;

  /// What a block needs for one step of k.
  struct Factors {
    Rows rows[R / row_packet];
    Cols cols[C / col_packet];
  };

  /// Step p of two panels that are indexed (p, x), for that block of the tile.
  template <class Panel>
  KOKKOS_FORCEINLINE_FUNCTION static Factors read(int block, Panel const &a, Panel const &b,
                                                  int p) {
    Factors factors;
    TILEMUL_UNROLL
    for (int r = 0; r < R; r += row_packet)
      factors.rows[r / row_packet] = Rows::at(a(p, row_of(block, r)));
    TILEMUL_UNROLL
    for (int c = 0; c < C; c += col_packet)
      factors.cols[c / col_packet] = Cols::at(b(p, col_of(block, c)));
    return factors;
  }

  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Factors const &factors) {
    TILEMUL_UNROLL
    for (int r = 0; r < R; ++r) {
      TILEMUL_UNROLL
      for (int step = 0; step < C; ++step) {
        // Turning back at the end of a row lets every multiply-add reuse a factor.
        int const c = r % 2 == 0 ? step : C - 1 - step;
        sums_[r][c] += factors.rows[r / row_packet].lane[r % row_packet] *
                       factors.cols[c / col_packet].lane[c % col_packet];
      }
    }
  }

  /// Whole panels, for all the blocks of a tile on the host, where a block's row is a vector or
  /// two.
  template <int Depth, int Pitch>
  TILEMUL_WIDE_VECTORS KOKKOS_FUNCTION static void accumulate_all(RegisterBlock *blocks, T const *a,
                                                                  T const *b) {
    for (int block = 0; block < per_tile; ++block) {
      T sums[R][C] = {}; // of this panel alone: a local array stays in registers
      for (int p = 0; p < Depth; ++p) {
        T const *const rows = a + p * Pitch + row_of(block, 0);
        T const *const cols = b + p * Pitch + col_of(block, 0);
        for (int r = 0; r < R; ++r) {
          TILEMUL_SIMD
          for (int c = 0; c < C; ++c)
            sums[r][c] += rows[r] * cols[c];
        }
      }
      for (int r = 0; r < R; ++r) {
        TILEMUL_SIMD
        for (int c = 0; c < C; ++c)
          blocks[block].sums_[r][c] += sums[r][c];
      }
    }
  }

  /// Updates the block's entries of C, and their mirror images. `overwrites_packets`
  /// says that beta is 0, and that the tile is inside C, covered, and has rows of packets.
  template <class Space>
  KOKKOS_FORCEINLINE_FUNCTION void write(int block, TileOrigin origin, Operands<Space, T> const &x,
                                         bool overwrites_packets) const {
    // The loops below may index a copy by variables without dragging the sums out
    // of registers. It swaps neighbours because a GPU has an even and an odd bank
    // of registers, and a plain copy would tie each sum to the bank of its own
    // factor from B: the multiply-adds would queue for it.
    constexpr int swap = C > 1 ? 1 : 0;
    T copy[R * C];
    TILEMUL_UNROLL
    for (int entry = 0; entry < R * C; ++entry)
      copy[entry ^ swap] = sums_[entry / C][entry % C];
    auto const product = [&](unsigned r, unsigned c) { return x.alpha * copy[r * C + (c ^ swap)]; };
    auto const i = [&](int r) { return origin.row + row_of(block, r); };
    auto const j = [&](int c) { return origin.col + col_of(block, c); };

    if (!overwrites_packets) {
      for (int entry = 0; entry < R * C; ++entry) {
        x.store(i(entry / C), j(entry % C), product(entry / C, entry % C));
        x.mirror(i(entry / C), j(entry % C), product(entry / C, entry % C));
      }
      return;
    }
    TILEMUL_KEEP_LOOP
    for (int r = 0; r < R; ++r)
      for (int c = 0; c < C; c += col_packet)
        Cols::at(x.c(i(r), j(c))) = Cols::of([&](int lane) { return product(r, c + lane); });
    if (x.coverage.symmetric && origin.row != origin.col) { // else it is its own mirror image
      TILEMUL_KEEP_LOOP
      for (int c = 0; c < C; ++c)
        for (int r = 0; r < R; r += row_packet)
          Rows::at(x.c(j(c), i(r))) = Rows::of([&](int lane) { return product(r + lane, c); });
    }
  }

private:
  // Blocks zigzag through two rows. A pair of threads then shares its packets of
  // B, and every other one those of A, which halves the time that a warp's read
  // of scratch takes.
  KOKKOS_FUNCTION static int row_of(unsigned block, int r) {
    if constexpr (OnHost)
      return block / blocks_across * R + r;
    int const down = block / (2 * blocks_across) * 2 + block % 2;
    return (r / row_packet * blocks_down + down) * row_packet + r % row_packet;
  }

  KOKKOS_FUNCTION static int col_of(unsigned block, int c) {
    if constexpr (OnHost)
      return block % blocks_across * C + c;
    int const across = block / 2 % blocks_across;
    return (c / col_packet * blocks_across + across) * col_packet + c % col_packet;
  }

  T sums_[R][C] = {};
};

} // namespace tilemul::detail::portable
