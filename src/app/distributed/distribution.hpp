#pragma once

// ScaLAPACK's 2-D block-cyclic distribution.

#include <tilemul/core/index.hpp>

#include <algorithm>
#include <limits>

namespace tilemul::app::distributed {

using detail::Index;

/// One dimension of a matrix, whose blocks go to `owners` ranks in turn, as rank `me` sees it.
struct BlockCyclic {
  Index extent;
  Index block;
  int owners;
  int me;

  /// How many of the indices are mine.
  Index count() const {
    Index const round = block * owners;
    return extent / round * block + std::clamp<Index>(extent % round - me * block, 0, block);
  }

  bool is_mine(Index global) const { return global / block % owners == me; }
  Index local(Index global) const { return global / (block * owners) * block + global % block; }
  Index global(Index local) const { return (local / block * owners + me) * block + local % block; }
};

/// Ranks fill the grid row by row.
struct ProcessGrid {
  int rows = 1;
  int cols = 1;
};

/// The grid on which a rank receives the least of A and B for an m × n product.
inline ProcessGrid choose_grid(int ranks, Index m, Index n) {
  auto const received = [&](int rows) { return m * (ranks / rows) + n * rows; };
  int best = 1;
  for (int rows = 2; rows <= ranks; ++rows)
    if (ranks % rows == 0 && received(rows) < received(best))
      best = rows;
  return {best, ranks / best};
}

/// Small enough to spread a narrow matrix evenly, but no smaller: small blocks slow MPI-IO.
inline Index choose_block(ProcessGrid grid, Index shortest) {
  return std::clamp<Index>(shortest / (4 * std::max(grid.rows, grid.cols)), 8, 64);
}

inline constexpr Index most_in_int = std::numeric_limits<int>::max(); // ScaLAPACK counts in int
inline constexpr Index deepest_panel = 4096;

/// The part of k that a rank multiplies at a time. Deep panels make fast local
/// products, but they should add only a quarter to the memory that A and B take.
inline Index choose_panel_depth(ProcessGrid grid, Index k) {
  constexpr Index grain = 64;
  Index const affordable = k / (4 * std::max(grid.rows, grid.cols));
  return std::clamp<Index>(detail::round_up(affordable, grain), grain, deepest_panel);
}

} // namespace tilemul::app::distributed
