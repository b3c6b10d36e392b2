#pragma once

// A block of C, one register tile after another.

#include <tilemul/cpu/isa/lanes.hpp>
#include <tilemul/cpu/isa/tile.hpp>

#include <utility>

namespace tilemul::detail::cpu::simd {

/// How a tile serves the block's lookahead.
enum class Fetch { nothing, in_laps, by_trickles };

/// `count` tiles, one below another. The first one's corners in the operands are a, b and c.
template <class V, int Rows, int Vectors, bool Ragged, Fetch How, class T = typename V::Scalar>
void multiply_tiles(Block<T> const &block, T const *a, T const *b, T *c, Index last_lanes,
                    Index count) {
  // Copies, because GCC takes a masked load to write anywhere.
  Strided<T const> const left = block.a;
  Slivers<T const> const right = block.b;
  do {
    Tile<V, Rows, Vectors, Ragged> tile(last_lanes);
    T const *column = a;
    T const *row = b;
    auto const step = [&]() __attribute__((always_inline)) {
      tile.add(column, left.row_stride, row, right.sliver_stride);
      column += left.col_stride;
      row += right.row_stride;
    };
    Index steps_left = block.depth;
    if constexpr (How == Fetch::in_laps) {
      do {
        fetch_ahead<V>(*block.lookahead);
        Index steps = at_most<V>(block.lookahead->lap_steps, steps_left);
        steps_left -= steps;
        do
          step();
        while (--steps != 0);
      } while (steps_left != 0);
    } else if constexpr (How == Fetch::by_trickles) {
      TrickleShare<V> one(block.lookahead->trickles[0]);
      TrickleShare<V> other(block.lookahead->trickles[1]);
      do {
        one.fetch();
        other.fetch();
        step();
      } while (--steps_left != 0);
    } else {
      do
        step();
      while (--steps_left != 0);
    }
    tile.write(block, c);
    a += Rows * left.row_stride;
    c += Rows * block.c_row_stride;
  } while (--count != 0);
}

/// multiply_tiles for every shape up to the whole tile. Only a tile of the whole
/// height fetches: the heights 0 and tile_rows + 1 stand for its two ways.
template <class V,
          class = std::make_integer_sequence<int, (V::tile_rows + 2) * V::tile_vectors * 2>>
struct TileShapes;

template <class V, int... Shape>
struct TileShapes<V, std::integer_sequence<int, Shape...>> {
  static constexpr int in_laps = 0;
  static constexpr int by_trickles = V::tile_rows + 1;

  template <int Height, int Vectors, bool Ragged,
            Fetch How = Height == in_laps       ? Fetch::in_laps
                        : Height == by_trickles ? Fetch::by_trickles
                                                : Fetch::nothing>
  static constexpr auto entry =
      multiply_tiles<V, How == Fetch::nothing ? Height : V::tile_rows, Vectors, Ragged, How>;

  static auto of(Block<typename V::Scalar> const &block, Index rows, Index vectors,
                 Index last_lanes) {
    static constexpr decltype(&multiply_tiles<V, 1, 1, false, Fetch::nothing>) table[] = {
        entry<Shape / 2 / V::tile_vectors, Shape / 2 % V::tile_vectors + 1, Shape % 2 == 1>...};
    Index height = rows;
    if (rows == V::tile_rows && block.lookahead)
      height = block.lookahead->is_trickled ? by_trickles : in_laps;
    return table[(height * V::tile_vectors + vectors - 1) * 2 + (last_lanes < V::lanes)];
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

/// How many tiles in a row next_extent makes `rows` high, when `left` rows are left.
template <class V>
constexpr Index tiles_alike(Index rows, Index left) {
  if (rows < V::tile_rows)
    return left == 2 * rows ? 2 : 1;
  Index const rest = left % V::tile_rows;
  return left / V::tile_rows - (rest > 0 && rest <= V::tile_rows / 2 ? 1 : 0);
}

/// Calls body(v, vectors, last_lanes) for each tile from vector `first` up to column `end`.
template <class V, class Body>
TILEMUL_ALWAYS_INLINE void for_each_across(Index first, Index end, Body const &body) {
  Index const all_vectors = vectors_for<V>(end);
  for (Index v = first, vectors = 0; v < all_vectors; v += vectors) {
    vectors = next_extent<V, V::tile_vectors>(all_vectors - v);
    body(v, vectors, at_most<V>(V::lanes, end - (v + vectors - 1) * V::lanes));
  }
}

/// Out of line, so that a block of one tile needs no stack frame.
template <class V, class T = typename V::Scalar>
__attribute__((noinline)) void multiply_many_tiles(Block<T> const &block) {
  for_each_across<V>(0, block.cols, [&](Index v, Index vectors, Index last_lanes) {
    T const *const b = block.b.data + v * block.b.sliver_stride;
    for (Index i = 0; i < block.rows;) {
      Index const left = block.rows - i;
      Index const rows = next_extent<V, V::tile_rows>(left);
      Index const count = tiles_alike<V>(rows, left);
      TileShapes<V>::of(block, rows, vectors, last_lanes)(
          block, block.a.data + i * block.a.row_stride, b,
          block.c + i * block.c_row_stride + v * V::lanes, last_lanes, count);
      i += count * rows;
    }
  });
}

/// A tile that is one vector wide has registers to spare for more rows.
template <class V>
inline constexpr int narrow_tile_rows = V::tile_rows + V::tile_rows / 2;

template <class V, int... Row>
auto narrow_tile(Index rows, std::integer_sequence<int, Row...> /*rows*/) {
  static constexpr decltype(&multiply_tiles<V, 1, 1, true, Fetch::nothing>) table[] = {
      multiply_tiles<V, Row + 1, 1, true, Fetch::nothing>...};
  return table[rows - 1];
}

template <class V, class T = typename V::Scalar>
void multiply(Block<T> const &block) {
  if (block.cols >= V::lanes || block.rows > narrow_tile_rows<V>)
    return multiply_many_tiles<V>(block);
  narrow_tile<V>(block.rows, std::make_integer_sequence<int, narrow_tile_rows<V>>())(
      block, block.a.data, block.b.data, block.c, block.cols, 1);
}

} // namespace tilemul::detail::cpu::simd
