#pragma once

// Entries of C as dot products, for operands that are both contiguous along k.
// The lanes run along k too, so nothing is transposed, and no lane is idle
// however narrow C is.

#include <tilemul/cpu/isa/lanes.hpp>

#include <utility>

namespace tilemul::detail::cpu::simd {

/// Lane i of the result is the sum of the lanes of `vectors[i]`.
template <class V>
TILEMUL_ALWAYS_INLINE typename V::Vector sum_each(typename V::Vector (&vectors)[V::lanes]) {
  TILEMUL_IN_REGISTERS
  for (int half = V::lanes / 2; half > 0; half /= 2) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < half; ++i) {
      typename V::Vector low;
      typename V::Vector high;
      V::zip(vectors[i], vectors[i + half], low, high);
      vectors[i] = V::multiply_add(V::broadcast(1), low, high);
    }
  }
  return vectors[0];
}

/// Writes the products of Rows rows of A and Cols columns of B to `results`, row by row.
template <class V, int Rows, int Cols, class T = typename V::Scalar>
void dot_tile(Dots<T> const &dots, T const *a, T const *b, T *results) {
  using Vector = typename V::Vector;
  constexpr int groups = vectors_for<V>(Rows * Cols);
  Vector sums[groups][V::lanes];
  TILEMUL_IN_REGISTERS
  for (int entry = 0; entry < groups * V::lanes; ++entry)
    sums[entry / V::lanes][entry % V::lanes] = V::broadcast(0);

  auto const add = [&](auto load) __attribute__((always_inline)) {
    Vector rows[Rows];
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i)
      rows[i] = load(a + i * dots.a_row_stride);
    TILEMUL_IN_REGISTERS
    for (int j = 0; j < Cols; ++j) {
      Vector const column = load(b + j * dots.b_col_stride);
      TILEMUL_IN_REGISTERS
      for (int i = 0; i < Rows; ++i) {
        Vector &sum = sums[(i * Cols + j) / V::lanes][(i * Cols + j) % V::lanes];
        sum = V::multiply_add(rows[i], column, sum);
      }
    }
  };
  for (Index left = dots.depth / V::lanes; left > 0;) {
    Index steps = left;
    if (dots.lookahead) {
      fetch_ahead<V>(*dots.lookahead);
      steps = at_most<V>(dots.lookahead->lap_steps, left);
    }
    for (left -= steps; steps != 0; --steps, a += V::lanes, b += V::lanes)
      add([](T const *from) { return V::load(from); });
  }
  if (Index const rest = dots.depth % V::lanes; rest > 0)
    add([&](T const *from) { return V::load(from, V::first(rest)); });

  TILEMUL_IN_REGISTERS
  for (int group = 0; group < groups; ++group)
    V::store(results + group * V::lanes, sum_each<V>(sums[group]));
}

template <class V, int... Shape>
auto dot_tile_of(Index rows, Index cols, std::integer_sequence<int, Shape...> /*shapes*/) {
  static constexpr decltype(&dot_tile<V, 1, 1>) table[] = {
      dot_tile<V, Shape / V::dot_cols + 1, Shape % V::dot_cols + 1>...};
  return table[(rows - 1) * V::dot_cols + cols - 1];
}

/// A few columns of B stay in L1 while the rows of A pass them.
template <class V, class T = typename V::Scalar>
void multiply_dots(Dots<T> const &dots) {
  constexpr int entries = V::dot_rows * V::dot_cols;
  alignas(cache_line_bytes) T results[entries + V::lanes];
  for (Index left = 0; left < dots.cols; left += V::dot_cols) {
    Index const cols = at_most<V>(V::dot_cols, dots.cols - left);
    Index const end = at_most<V>(dots.rows, left + cols - dots.written.lowest);
    for (Index top = at_least<V>(0, left - dots.written.highest); top < end; top += V::dot_rows) {
      Index const rows = at_most<V>(V::dot_rows, end - top);
      dot_tile_of<V>(rows, cols, std::make_integer_sequence<int, entries>())(
          dots, dots.a + top * dots.a_row_stride, dots.b + left * dots.b_col_stride, results);
      for (Index i = top; i < top + rows; ++i) {
        Index const first = at_least<V>(left, i + dots.written.lowest);
        Index const count = at_most<V>(left + cols, i + dots.written.highest + 1) - first;
        add_row<V>(count, dots.alpha, results + (i - top) * cols + (first - left), dots.beta,
                   dots.c + i * dots.c_row_stride + first);
      }
    }
  }
}

} // namespace tilemul::detail::cpu::simd
