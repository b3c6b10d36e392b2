#pragma once

// The micro-kernel, which sums one MR × NR micro-tile of C in registers, and the macro-kernel,
// which calls it for every micro-tile of a rank-k update.

#include <tilemul/cpu/isa/complex.hpp>
#include <tilemul/cpu/isa/helpers.hpp>

#include <utility>

namespace tilemul::detail::cpu::simd {

/// How a micro-kernel carries out the PrefetchPlan.
enum class Prefetch { none, in_bursts, every_step };

/// Computes `count` micro-tiles, one below another. a, b and c point to the first one's operands.
/// `last_lanes` is the number of columns in each row's last vector.
template <class V, int Rows, int Vectors, bool Masked, Prefetch How, class T = typename V::Scalar>
void microkernel(MacrokernelArgs<T> const &args, T const *a, T const *b, T *c, Index last_lanes,
                 Index count) {
  // Local copies: GCC assumes that a masked load may write any memory, and would reload `args`.
  Strided<T const> const left = args.a;
  Micropanels<T const> const right = args.b;
  do {
    MicrotileOf<V, Rows, Vectors, Masked> tile(last_lanes);
    T const *column = a;
    T const *row = b;
    auto const step = [&]() __attribute__((always_inline)) {
      tile.add(column, left.row_stride, row, right.panel_stride);
      column += left.col_stride;
      row += right.row_stride;
    };
    Index steps_left = args.depth;
    if constexpr (How == Prefetch::in_bursts) {
      do {
        prefetch_burst<V>(*args.prefetch);
        Index steps = at_most<V>(args.prefetch->burst_interval, steps_left);
        steps_left -= steps;
        do
          step();
        while (--steps != 0);
      } while (steps_left != 0);
    } else if constexpr (How == Prefetch::every_step) {
      StepPrefetcher<V> one(args.prefetch->strided[0]);
      StepPrefetcher<V> other(args.prefetch->strided[1]);
      do {
        one.prefetch();
        other.prefetch();
        step();
      } while (--steps_left != 0);
    } else {
      do
        step();
      while (--steps_left != 0);
    }
    tile.write(args, c);
    a += Rows * left.row_stride;
    c += Rows * args.c_row_stride;
  } while (--count != 0);
}

/// Prefetches a later row of a packed B from L2 into L1. A thread that has its core to itself hides
/// that latency by out-of-order execution, but one that shares it has only half of the reorder
/// buffer. A vector narrower than a cache line would ask for each line twice or more, so then this
/// does nothing.
template <class V, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void prefetch_packed_b(T const *row, Index panel_stride) {
  constexpr Index steps_ahead = 8;
  if constexpr (V::lanes * sizeof(T) == cache_line_bytes) {
    TILEMUL_IN_REGISTERS
    for (int v = 0; v < V::nr_vectors; ++v)
      __builtin_prefetch(row + v * panel_stride + steps_ahead * V::lanes, 0, into_l1);
  }
}

/// The micro-kernel for whole micro-tiles of a packed B, where a large product spends its time. A
/// is packed if PackedA, and otherwise row-major and in place. The strides along k are constants
/// and the loop is unrolled, because on a core that two hardware threads share, any instruction
/// that is not an FMA takes an issue slot from one.
template <class V, bool PackedA, class T = typename V::Scalar>
void packed_microkernel(MacrokernelArgs<T> const &args, T const *a, T const *b, T *c,
                        Index /*last_lanes*/, Index count) {
  constexpr Index a_steps_ahead = 16;
  constexpr Index a_col_stride = PackedA ? V::lanes : 1;
  Index const a_row_stride = PackedA ? 1 : args.a.row_stride;
  Index const panel_stride = args.b.panel_stride;
  do {
    MicrotileOf<V, V::mr, V::nr_vectors, false> tile(V::lanes);
    T const *column = a;
    T const *row = b;
    Index steps_left = args.depth;
    do {
      prefetch_burst<V>(*args.prefetch);
      Index const steps = at_most<V>(args.prefetch->burst_interval, steps_left);
      steps_left -= steps;
      T const *const end = column + steps * a_col_stride;
#pragma GCC unroll 2
      do {
        // Without this, all of a step's loads of a packed A would wait for the same cache line.
        if constexpr (PackedA)
          __builtin_prefetch(column + a_steps_ahead * a_col_stride, 0, into_l1);
        prefetch_packed_b<V>(row, panel_stride);
        tile.add(column, a_row_stride, row, panel_stride);
        column += a_col_stride;
        row += V::lanes;
      } while (column != end);
    } while (steps_left != 0);
    tile.write(args, c);
    a += V::mr * a_row_stride;
    c += V::mr * args.c_row_stride;
  } while (--count != 0);
}

/// A micro-kernel for every size up to MR × NR, so that the edges of C need no padding. The table
/// is indexed by [height][vectors − 1][masked]. Only micro-tiles of the full height prefetch, and
/// the otherwise unused heights 0 and MR + 1 hold those two variants.
template <class V, class = std::make_integer_sequence<int, (V::mr + 2) * V::nr_vectors * 2>>
struct MicrokernelTable;

template <class V, int... Entry>
struct MicrokernelTable<V, std::integer_sequence<int, Entry...>> {
  static constexpr int in_bursts = 0;
  static constexpr int every_step = V::mr + 1;

  template <int Height, int Vectors, bool Masked,
            Prefetch How = Height == in_bursts    ? Prefetch::in_bursts
                           : Height == every_step ? Prefetch::every_step
                                                  : Prefetch::none>
  static constexpr auto entry =
      microkernel<V, How == Prefetch::none ? Height : V::mr, Vectors, Masked, How>;

  static auto of(MacrokernelArgs<typename V::Scalar> const &args, Index rows, Index vectors,
                 Index last_lanes) {
    static constexpr decltype(&microkernel<V, 1, 1, false, Prefetch::none>) table[] = {
        entry<Entry / 2 / V::nr_vectors, Entry / 2 % V::nr_vectors + 1, Entry % 2 == 1>...};
    Index height = rows;
    if (rows == V::mr && args.prefetch) {
      height = args.prefetch->is_every_step ? every_step : in_bursts;
      if constexpr (!is_complex<typename V::Scalar>)
        if (height == in_bursts && vectors == V::nr_vectors && last_lanes == V::lanes &&
            args.b.row_stride == V::lanes) {
          if (args.a.row_stride == 1 && args.a.col_stride == V::lanes)
            return &packed_microkernel<V, true>;
          // The direct driver's blocks of B are at most this deep, and are in L1 already.
          constexpr Index max_depth_in_l1 = 256;
          if (args.a.col_stride == 1 && args.depth > max_depth_in_l1)
            return &packed_microkernel<V, false>;
        }
    }
    return table[(height * V::nr_vectors + vectors - 1) * 2 + (last_lanes < V::lanes)];
  }
};

/// The extent of the next micro-tile, when `left` rows or vectors remain. If the last tile would be
/// thin, the last two are made equal: a thin one has too few accumulators to hide the FMA latency.
template <class V, Index Max>
constexpr Index next_extent(Index left) {
  if (left <= Max)
    return left;
  return left <= Max + Max / 2 ? (left + 1) / 2 : Max;
}

/// How many consecutive micro-tiles next_extent makes `rows` high, when `left` rows remain.
template <class V>
constexpr Index equal_tiles(Index rows, Index left) {
  if (rows < V::mr)
    return left == 2 * rows ? 2 : 1;
  Index const rest = left % V::mr;
  bool const halves_the_last_two = rest > 0 && next_extent<V, V::mr>(V::mr + rest) < V::mr;
  return left / V::mr - (halves_the_last_two ? 1 : 0);
}

/// Calls body(v, vectors, last_lanes) for each column of micro-tiles, from vector `first` of a row
/// up to column `end`. The tiles start at vector v, and are `vectors` wide.
template <class V, class Body>
TILEMUL_ALWAYS_INLINE void for_each_tile_column(Index first, Index end, Body const &body) {
  Index const all_vectors = vectors_for<V>(end);
  for (Index v = first, vectors = 0; v < all_vectors; v += vectors) {
    vectors = next_extent<V, V::nr_vectors>(all_vectors - v);
    body(v, vectors, at_most<V>(V::lanes, end - (v + vectors - 1) * V::lanes));
  }
}

/// The loop over NR columns is the outer one, so that a micro-panel of B is reused for all rows. It
/// is kept out of line, so that a product of a single micro-tile needs no stack frame.
template <class V, class T = typename V::Scalar>
__attribute__((noinline)) void macrokernel_loops(MacrokernelArgs<T> const &args) {
  for_each_tile_column<V>(0, args.cols, [&](Index v, Index vectors, Index last_lanes) {
    T const *const b = args.b.data + v * args.b.panel_stride;
    for (Index i = 0; i < args.rows;) {
      Index const left = args.rows - i;
      Index const rows = next_extent<V, V::mr>(left);
      Index const count = equal_tiles<V>(rows, left);
      MicrokernelTable<V>::of(args, rows, vectors, last_lanes)(
          args, args.a.data + i * args.a.row_stride, b,
          args.c + i * args.c_row_stride + v * V::lanes, last_lanes, count);
      i += count * rows;
    }
  });
}

/// A micro-tile that is one vector wide has registers to spare for more rows.
template <class V>
inline constexpr int narrow_mr = V::mr + V::mr / 2;

template <class V, int... Row>
auto narrow_microkernel(Index rows, std::integer_sequence<int, Row...> /*rows*/) {
  static constexpr decltype(&microkernel<V, 1, 1, true, Prefetch::none>) table[] = {
      microkernel<V, Row + 1, 1, true, Prefetch::none>...};
  return table[rows - 1];
}

template <class V, class T = typename V::Scalar>
void macrokernel(MacrokernelArgs<T> const &args) {
  if (args.cols >= V::lanes || args.rows > narrow_mr<V>)
    return macrokernel_loops<V>(args);
  narrow_microkernel<V>(args.rows, std::make_integer_sequence<int, narrow_mr<V>>())(
      args, args.a.data, args.b.data, args.c, args.cols, 1);
}

} // namespace tilemul::detail::cpu::simd
