#pragma once

// A block of C, one register tile after another.

#include <tilemul/cpu/isa/tile.hpp>

#include <utility>

namespace tilemul::detail::cpu::simd {

/// One tile, from operands with any strides.
template <class V, int Rows, int Vectors, bool Ragged, class T = typename V::Scalar>
void strided_tile(Block<T> const &block, T const *a, T const *b, T *c, Index last_lanes) {
  Tile<V, Rows, Vectors, Ragged> tile(last_lanes);
  Index steps = block.depth;
  do {
    tile.add(a, block.a.row_stride, b, block.b.sliver_stride);
    a += block.a.col_stride;
    b += block.b.row_stride;
  } while (--steps > 0);
  tile.write(block.alpha, block.beta, c, block.c_row_stride);
}

/// The steps of a packed tile come in groups, each with one prefetch from afar.
inline constexpr Index group_steps = 4;

/// One whole tile from packed operands: where large products spend their time.
/// Meanwhile it fetches its part of C, and every fourth step of `next_a`.
template <class V, class T = typename V::Scalar>
__attribute__((noinline)) void packed_tile(Block<T> const &block, T const *a, T const *b, T *c,
                                           T const *next_a) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  constexpr Index cols = V::tile_vectors * V::lanes;
  constexpr Index lead = 8 * line; // covers the latency of L2
  Index const sliver_stride = block.b.sliver_stride;
  Tile<V, V::tile_rows, V::tile_vectors, false> tile(V::lanes);

  auto const add_group = [&]() __attribute__((always_inline)) {
    __builtin_prefetch(next_a, 0, into_l2);
    TILEMUL_IN_REGISTERS
    for (Index step = 0; step < group_steps * V::lanes; step += V::lanes) {
      if (step % line == 0) {
        __builtin_prefetch(a + step + lead, 0, into_l1);
        TILEMUL_IN_REGISTERS
        for (int v = 0; v < V::tile_vectors; ++v)
          __builtin_prefetch(b + v * sliver_stride + step + lead, 0, into_l1);
      }
      tile.add(a + step, 1, b + step, sliver_stride);
    }
    a += group_steps * V::lanes;
    b += group_steps * V::lanes;
    next_a += group_steps * V::lanes;
  };

  // A row of C per group: all at once would fill the queue of cache misses.
  Index groups = block.depth / group_steps;
  for (Index i = 0; i < V::tile_rows && groups > 0; ++i, --groups) {
    T const *const row = c + i * block.c_row_stride;
    TILEMUL_IN_REGISTERS
    for (Index j = 0; j < cols; j += line)
      __builtin_prefetch(row + j, 0, into_l1);
    __builtin_prefetch(row + cols - 1, 0, into_l1);
    add_group();
  }
  for (; groups > 0; --groups)
    add_group();
  for (Index rest = block.depth % group_steps; rest > 0; --rest, a += V::lanes, b += V::lanes)
    tile.add(a, 1, b, sliver_stride);
  tile.write(block.alpha, block.beta, c, block.c_row_stride);
}

/// strided_tile for every shape up to the whole tile.
template <class V, class = std::make_integer_sequence<int, V::tile_rows * V::tile_vectors * 2>>
struct StridedTiles;

template <class V, int... Shape>
struct StridedTiles<V, std::integer_sequence<int, Shape...>> {
  static auto of(Index rows, Index vectors, bool ragged) {
    static constexpr decltype(&strided_tile<V, 1, 1, false>) table[] = {
        strided_tile<V, Shape / 2 / V::tile_vectors + 1, Shape / 2 % V::tile_vectors + 1,
                     Shape % 2 == 1>...};
    return table[((rows - 1) * V::tile_vectors + vectors - 1) * 2 + ragged];
  }
};

/// How much of `left` the next tile takes. The last two tiles share what is
/// left evenly, as a thin one has too few sums to keep the multipliers busy.
template <class V, Index Most>
constexpr Index next_extent(Index left) {
  if (left <= Most)
    return left;
  return left <= Most + Most / 2 ? (left + 1) / 2 : Most;
}

template <class V, class T = typename V::Scalar>
void multiply(Block<T> const &block) {
  Index const all_vectors = (block.cols + V::lanes - 1) / V::lanes;
  Index const last_lanes = block.cols - (all_vectors - 1) * V::lanes;
  for (Index i = 0, rows = 0; i < block.rows; i += rows) {
    rows = next_extent<V, V::tile_rows>(block.rows - i);
    T const *const a = block.a.data + i * block.a.row_stride;
    for (Index v = 0, vectors = 0, count = 0; v < all_vectors; v += vectors, ++count) {
      vectors = next_extent<V, V::tile_vectors>(all_vectors - v);
      bool const ragged = v + vectors == all_vectors && last_lanes < V::lanes;
      T const *const b = block.b.data + v * block.b.sliver_stride;
      T *const c = block.c + i * block.c_row_stride + v * V::lanes;
      if (block.next_a && rows == V::tile_rows && vectors == V::tile_vectors && !ragged)
        packed_tile<V>(block, a, b, c, block.next_a + count % group_steps * V::lanes);
      else
        StridedTiles<V>::of(rows, vectors, ragged)(block, a, b, c, last_lanes);
    }
  }
}

} // namespace tilemul::detail::cpu::simd
