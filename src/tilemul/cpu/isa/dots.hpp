#pragma once

// Entries of C as dot products, for operands that are both contiguous along k.
// The vectors run along k too, so nothing is transposed, and no lane is idle
// however narrow C is.

#include <tilemul/cpu/isa/helpers.hpp>

#include <utility>

namespace tilemul::detail::cpu::simd {

inline constexpr Index dot_prefetch_bytes = 8 << 10;

/// Lane i of the result is the sum of the lanes of `vectors[i]`.
template <class V>
TILEMUL_ALWAYS_INLINE typename V::Vector horizontal_sums(typename V::Vector (&vectors)[V::lanes]) {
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
void dot_microkernel(DotArgs<T> const &args, T const *a, T const *b, T *results) {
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
      rows[i] = load(a + i * args.a_row_stride);
    TILEMUL_IN_REGISTERS
    for (int j = 0; j < Cols; ++j) {
      Vector const column = load(b + j * args.b_col_stride);
      TILEMUL_IN_REGISTERS
      for (int i = 0; i < Rows; ++i) {
        Vector &sum = sums[(i * Cols + j) / V::lanes][(i * Cols + j) % V::lanes];
        sum = V::multiply_add(rows[i], column, sum);
      }
    }
  };
  for (Index left = args.depth / V::lanes; left > 0;) {
    Index steps = left;
    if (args.prefetch) {
      prefetch_burst<V>(*args.prefetch);
      steps = at_most<V>(args.prefetch->burst_interval, left);
    }
    for (left -= steps; steps != 0; --steps, a += V::lanes, b += V::lanes) {
      // With only two streams, the hardware's prefetcher keeps too few reads in flight.
      if constexpr (Rows * Cols == 1) {
        __builtin_prefetch(a + dot_prefetch_bytes / Index{sizeof(T)}, 0, into_l2);
        __builtin_prefetch(b + dot_prefetch_bytes / Index{sizeof(T)}, 0, into_l2);
      }
      add([](T const *from) { return V::load(from); });
    }
  }
  if (Index const rest = args.depth % V::lanes; rest > 0)
    add([&](T const *from) { return V::load(from, V::first(rest)); });

  TILEMUL_IN_REGISTERS
  for (int group = 0; group < groups; ++group)
    V::store(results + group * V::lanes, horizontal_sums<V>(sums[group]));
}

template <class V, int... Entry>
auto dot_microkernel_for(Index rows, Index cols, std::integer_sequence<int, Entry...> /*entries*/) {
  static constexpr decltype(&dot_microkernel<V, 1, 1>) table[] = {
      dot_microkernel<V, Entry / V::dot_nr + 1, Entry % V::dot_nr + 1>...};
  return table[(rows - 1) * V::dot_nr + cols - 1];
}

/// The outer loop is over columns, so that dot_nr columns of B stay in L1 for all the rows of A.
template <class V, class T = typename V::Scalar>
void macrokernel_dots(DotArgs<T> const &args) {
  constexpr int entries = V::dot_mr * V::dot_nr;
  alignas(cache_line_bytes) T results[entries + V::lanes];
  for (Index left = 0; left < args.cols; left += V::dot_nr) {
    Index const cols = at_most<V>(V::dot_nr, args.cols - left);
    Index const end = at_most<V>(args.rows, left + cols - args.written.lowest);
    for (Index top = at_least<V>(0, left - args.written.highest); top < end; top += V::dot_mr) {
      Index const rows = at_most<V>(V::dot_mr, end - top);
      dot_microkernel_for<V>(rows, cols, std::make_integer_sequence<int, entries>())(
          args, args.a + top * args.a_row_stride, args.b + left * args.b_col_stride, results);
      for (Index i = top; i < top + rows; ++i) {
        Index const first = at_least<V>(left, i + args.written.lowest);
        Index const count = at_most<V>(left + cols, i + args.written.highest + 1) - first;
        add_row<V>(count, args.alpha, results + (i - top) * cols + (first - left), args.beta,
                   args.c + i * args.c_row_stride + first);
      }
    }
  }
}

} // namespace tilemul::detail::cpu::simd
