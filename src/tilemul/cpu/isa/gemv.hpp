#pragma once

// Dot products for a C of one row, where the micro-tiles of dots.hpp are too small to keep up with
// memory. Each kernel returns how many columns of C it has done.

#include <tilemul/cpu/isa/dots.hpp>

namespace tilemul::detail::cpu::simd {

inline constexpr Index gemv_prefetch_bytes = 2 << 10;

template <class V, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void add_to_c(DotArgs<T> const &args, Index left, typename V::Vector sums,
                                    Index count = V::lanes) {
  T entries[V::lanes];
  V::store(entries, sums);
  add_row<V>(count, args.alpha, entries, args.beta, args.c + left);
}

/// For a single long column. It is read in several parts at once, because two streams do not keep
/// memory busy.
template <class V, class T = typename V::Scalar>
Index long_dot(DotArgs<T> const &args) {
  constexpr int parts = 3;
  Index const length = args.depth / (parts * V::lanes) * V::lanes;
  typename V::Vector sums[V::lanes];
  TILEMUL_IN_REGISTERS
  for (int part = 0; part < V::lanes; ++part)
    sums[part] = V::broadcast(0);
  for (Index p = 0; p < length; p += V::lanes) {
    TILEMUL_IN_REGISTERS
    for (int part = 0; part < parts; ++part)
      sums[part] = V::multiply_add(V::load(args.a + part * length + p),
                                   V::load(args.b + part * length + p), sums[part]);
  }
  for (Index p = parts * length; p < args.depth; p += V::lanes) {
    auto const mask = V::first(at_most<V>(V::lanes, args.depth - p));
    sums[0] = V::multiply_add(V::load(args.a + p, mask), V::load(args.b + p, mask), sums[0]);
  }
  TILEMUL_IN_REGISTERS
  for (int part = 1; part < parts; ++part)
    sums[0] = V::multiply_add(V::broadcast(1), sums[part], sums[0]);
  add_to_c<V>(args, 0, horizontal_sums<V>(sums), 1);
  return 1;
}

/// For short columns. A micro-tile is a whole vector of C, so adding across the lanes wastes none.
template <class V, class T = typename V::Scalar>
Index short_dots(DotArgs<T> const &shared) {
  DotArgs<T> const args = shared; // GCC assumes that a vector store may change `shared`
  Index const stride = args.b_col_stride;
  Index const ahead = at_least<V>(gemv_prefetch_bytes / sizeof(T), V::lanes * stride);
  Index const step = at_most<V>(V::lanes, stride); // the prefetches go through memory in order
  Index left = 0;
  for (; left + V::lanes <= args.cols; left += V::lanes) {
    typename V::Vector sums[V::lanes];
    TILEMUL_IN_REGISTERS
    for (int j = 0; j < V::lanes; ++j)
      sums[j] = V::broadcast(0);
    T const *next = args.b + left * stride + ahead;
    for (Index p = 0; p < args.depth; p += V::lanes) {
      auto const mask = V::first(at_most<V>(V::lanes, args.depth - p));
      auto const row = V::load(args.a + p, mask);
      T const *b = args.b + left * stride + p;
      TILEMUL_IN_REGISTERS
      for (int j = 0; j < V::lanes; ++j, b += stride, next += step) {
        __builtin_prefetch(next, 0, into_l2);
        sums[j] = V::multiply_add(row, V::load(b, mask), sums[j]);
      }
    }
    add_to_c<V>(args, left, horizontal_sums<V>(sums));
  }
  return left;
}

/// For columns of two or three entries with no gaps, which would leave most lanes idle. B is loaded
/// in whole vectors and transposed: one perfect shuffle for each halving of the columns does that.
template <class V, int Depth, class T = typename V::Scalar>
Index tiny_dots(DotArgs<T> const &shared) {
  constexpr int cols = 2 * V::lanes;
  constexpr Index ahead = gemv_prefetch_bytes / sizeof(T);
  DotArgs<T> const args = shared;
  Index left = 0;
  for (; left + cols <= args.cols; left += cols) {
    typename V::Vector b[2 * Depth];
    TILEMUL_IN_REGISTERS
    for (int v = 0; v < 2 * Depth; ++v) {
      T const *const from = args.b + left * Depth + v * V::lanes;
      __builtin_prefetch(from + ahead, 0, into_l2);
      b[v] = V::load(from);
    }
    TILEMUL_IN_REGISTERS
    for (int round = 1; round < cols; round *= 2)
      perfect_shuffle<V>(b);
    TILEMUL_IN_REGISTERS
    for (int half = 0; half < 2; ++half) {
      auto sums = V::broadcast(0);
      TILEMUL_IN_REGISTERS
      for (int p = 0; p < Depth; ++p)
        sums = V::multiply_add(V::broadcast(args.a[p]), b[2 * p + half], sums);
      add_to_c<V>(args, left + half * V::lanes, sums);
    }
  }
  return left;
}

template <class V, class T = typename V::Scalar>
Index gemv(DotArgs<T> const &args) {
  constexpr Index max_short_depth = 32 * V::lanes;
  if (args.depth > max_short_depth)
    return args.cols == 1 ? long_dot<V>(args) : 0;
  if (args.depth == 2 && args.b_col_stride == 2)
    return tiny_dots<V, 2>(args);
  if (args.depth == 3 && args.b_col_stride == 3)
    return tiny_dots<V, 3>(args);
  return short_dots<V>(args);
}

template <class V, class T = typename V::Scalar>
void macrokernel_dots_or_gemv(DotArgs<T> const &args) {
  bool const is_one_whole_row =
      args.rows == 1 && args.written.lowest <= 0 && args.written.highest >= args.cols - 1;
  Index const done = is_one_whole_row ? gemv<V>(args) : 0;
  DotArgs<T> rest = args;
  rest.cols -= done;
  rest.b += done * args.b_col_stride;
  rest.c += done;
  macrokernel_dots<V>(rest);
}

} // namespace tilemul::detail::cpu::simd
