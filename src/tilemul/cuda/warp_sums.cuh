#pragma once

#include <tilemul/cuda/plan/geometry.hpp>

namespace tilemul::detail::cuda {

inline constexpr int patch_edge = 16;

/// A thread's share of the sums of a warp: Down × Across patches of 16 × 16, each
/// two fragments wide, that lie RowPitch and ColPitch apart in the tile.
template <class Sum, int Down, int Across, int RowPitch = patch_edge, int ColPitch = patch_edge>
struct WarpSums {
  static constexpr int down = Down; // fragments
  static constexpr int across = 2 * Across;
  static constexpr int rows = 2 * down; // of this thread's sums
  static constexpr int cols = 2 * across;

  Sum fragments[down][across][4];

  __device__ Sum &operator()(int r, int c) { return fragments[r / 2][c / 2][r % 2 * 2 + c % 2]; }
  __device__ Sum operator()(int r, int c) const {
    return fragments[r / 2][c / 2][r % 2 * 2 + c % 2];
  }

  // Sum (r, c) is entry (first_row() + row_step(r), first_col() + col_step(c)) of the warp's.
  __device__ static int first_row() { return threadIdx.x % warp_size / 4; }
  __device__ static int first_col() { return threadIdx.x % 4 * 2; }
  __device__ static constexpr int row_step(int r) { return r / 2 * RowPitch + r % 2 * 8; }
  __device__ static constexpr int col_step(int c) {
    return c / 4 * ColPitch + c / 2 % 2 * 8 + c % 2;
  }

  /// Whether that fragment lies above the tile's diagonal, whichever warp this is.
  __device__ static constexpr bool is_above_diagonal(int fragment_row, int fragment_col) {
    return fragment_col / 2 * ColPitch >= (fragment_row + 1) * RowPitch;
  }
};

} // namespace tilemul::detail::cuda
