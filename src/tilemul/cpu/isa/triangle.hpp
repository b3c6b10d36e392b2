#pragma once

// A block of C that the diagonal of a symmetric product may cross.

#include <tilemul/cpu/isa/multiply.hpp>

namespace tilemul::detail::cpu::simd {

/// Tiles with nothing to write are left out. Those that are written in part go
/// through a buffer.
template <class V, class T = typename V::Scalar>
void multiply_triangle(Block<T> const &block, Diagonals written) {
  constexpr Index tile_cols = V::tile_vectors * V::lanes;
  alignas(cache_line_bytes) T buffer[V::tile_rows * tile_cols];
  Block<T> buffered = block;
  buffered.alpha = T(1);
  buffered.beta = T(0);
  buffered.c_row_stride = tile_cols;
  auto const begin_of = [&](Index i) { return at_least<V>(0, i + written.lowest); };
  auto const end_of = [&](Index i) { return at_most<V>(block.cols, i + written.highest + 1); };

  for (Index top = 0, rows = 0; top < block.rows; top += rows) {
    rows = at_most<V>(V::tile_rows, block.rows - top);
    Index const last = top + rows - 1;
    if (begin_of(top) >= end_of(last))
      continue;
    T const *const a = block.a.data + top * block.a.row_stride;
    Index const end = at_most<V>(block.cols, vectors_for<V>(end_of(last)) * V::lanes);
    auto const run = [&](Index v, Index vectors, Index last_lanes) {
      auto const tile = TileShapes<V>::of(block, rows, vectors, last_lanes);
      T const *const b = block.b.data + v * block.b.sliver_stride;
      Index const left = v * V::lanes;
      Index const right = left + (vectors - 1) * V::lanes + last_lanes;
      if (begin_of(last) <= left && right <= end_of(top))
        return tile(block, a, b, block.c + top * block.c_row_stride + left, last_lanes, 1);
      tile(buffered, a, b, buffer, last_lanes, 1);
      for (Index i = top; i <= last; ++i) {
        Index const j = at_least<V>(left, begin_of(i));
        if (Index const count = at_most<V>(right, end_of(i)) - j; count > 0)
          add_row<V>(count, block.alpha, buffer + (i - top) * tile_cols + (j - left), block.beta,
                     block.c + i * block.c_row_stride + j);
      }
    };
    for_each_across<V>(begin_of(top) / V::lanes, end, run);
  }
}

} // namespace tilemul::detail::cpu::simd
