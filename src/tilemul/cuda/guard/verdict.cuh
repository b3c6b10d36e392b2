#pragma once

// What the guard leaves for the kernels behind it, which spares the host from waiting for it.

#include <tilemul/core/tile_grid.hpp>

namespace tilemul::detail::cuda {

struct Verdict {
  int level; // of precision, for the whole product
  bool certifies_any;
};

/// Limits a kernel to the tiles that the guard certified, or to the others. The default has no
/// limit. The kernel's own tiles must divide the guard's.
struct Predicate {
  bool const *certified = nullptr; // for each tile, row by row
  int tiles_across = 0;
  std::uint8_t edge_bits = 0;
  bool expected = true;

  __device__ Index place(TileOrigin origin) const {
    return (origin.row >> edge_bits) * tiles_across + (origin.col >> edge_bits);
  }

  __device__ bool excludes(TileOrigin origin) const {
    return certified != nullptr && certified[place(origin)] != expected;
  }

  Predicate operator!() const { return {certified, tiles_across, edge_bits, !expected}; }
};

} // namespace tilemul::detail::cuda
