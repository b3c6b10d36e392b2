#pragma once

// The kernels for products that are bound by memory, which staged.cpp drives. They store plain sums
// in a buffer, so they need no masked stores, which are slow on AMD's CPUs, and no code for alpha
// and beta. write_run then takes the sums to C.

#include <tilemul/cpu/isa/macrokernel.hpp>

#include <type_traits>
#include <utility>

namespace tilemul::detail::cpu::simd {

/// The height of the tallest micro-kernel of the given width that has at most `rows` rows.
/// A narrow one has registers to spare for more rows than MR. To save compile time, integers and
/// complex numbers have only three heights.
template <class V, class T = typename V::Scalar>
constexpr Index strip_height(Index rows, Index vectors) {
  Index const most = at_most<V>(max_mr / Parts<T>::count, V::mr * V::nr_vectors / vectors);
  if (rows >= most)
    return most;
  return std::is_floating_point_v<T> ? rows : at_most<V>(2, rows);
}

template <class V, int Rows, int Vectors, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void prefetch_microtile(T const *c, Index row_stride) {
  for (int i = 0; i < Rows; ++i, c += row_stride) {
    TILEMUL_IN_REGISTERS
    for (int j = 0; j < Vectors * V::lanes; j += cache_line_bytes / sizeof(T))
      __builtin_prefetch(c + j, 0, into_l2);
  }
}

/// One column of micro-tiles, from row `top` to just before `bottom`, and from vector `first` on.
struct Strip {
  Index top;
  Index bottom;
  Index first;
  Index last_lanes; // the columns in each row's last vector
};

/// Computes a strip in every product. If Rows does not divide its height, the last micro-tile
/// overlaps the one above.
template <class V, int Rows, int Vectors, class T = typename V::Scalar>
void strip_microkernel(StripArgs<T> &shared, Strip const &strip) {
  StripArgs<T> args = shared; // GCC assumes that a vector store may change `shared`
  Index const last_lanes = strip.last_lanes;
  Index const rows_below_first = strip.bottom - strip.top - Rows;
  T const *a = args.a.data + strip.top * args.a.row_stride;
  T const *b = args.b.data + strip.first * args.b.panel_stride;
  T *sums = args.sums + strip.top * args.sums_row_stride + strip.first * V::lanes;
  for (Index rows_below = rows_below_first;;) {
    MicrotileOf<V, Rows, Vectors, true> tile(last_lanes);
    StepPrefetcher<V> one(args.prefetch[0]);
    StepPrefetcher<V> other(args.prefetch[1]);
    T const *column = a;
    T const *row = b;
    auto const step = [&]() __attribute__((always_inline)) {
      tile.add(column, args.a.row_stride, row, args.b.panel_stride);
      column += args.a.col_stride;
      row += args.b.row_stride;
    };
    // A tiny micro-tile uses less than a cache line in two steps.
    constexpr int steps_per_prefetch = Vectors == 1 && Rows <= max_mr / 2 && !is_complex<T> ? 2 : 1;
    Index steps_left = args.depth;
    do {
      one.prefetch(steps_per_prefetch);
      other.prefetch(steps_per_prefetch);
      step();
      if constexpr (steps_per_prefetch == 2) {
        if (--steps_left == 0)
          break;
        step();
      }
    } while (--steps_left != 0);
    if (args.next_c)
      prefetch_microtile<V, Rows, Vectors>(args.next_c + (sums - args.sums), args.sums_row_stride);
    if constexpr (is_complex<T>)
      tile.product(args.conjugates_a, args.conjugates_b).store_whole(sums, args.sums_row_stride);
    else
      tile.store_whole(sums, args.sums_row_stride);

    if (rows_below > 0) {
      Index const down = at_most<V>(Rows, rows_below);
      a += down * args.a.row_stride;
      sums += down * args.sums_row_stride;
      rows_below -= down;
    } else if (--args.count > 0) { // back to the top, in the next product
      a += args.a_stride - rows_below_first * args.a.row_stride;
      b += args.b_stride;
      sums += args.sums_stride - rows_below_first * args.sums_row_stride;
      rows_below = rows_below_first;
    } else {
      break;
    }
  }
  shared.prefetch[0].first = args.prefetch[0].first;
  shared.prefetch[1].first = args.prefetch[1].first;
}

/// The table is indexed by [vectors − 1][rows − 1]. A missing height repeats a lower one.
template <class V, int... Entry>
auto strip_microkernel_for(Index rows, Index vectors,
                           std::integer_sequence<int, Entry...> /*entries*/) {
  static constexpr decltype(&strip_microkernel<V, 1, 1>) table[] = {
      strip_microkernel<V, strip_height<V>(Entry % max_mr + 1, Entry / max_mr + 1),
                        Entry / max_mr + 1>...};
  return table[(vectors - 1) * max_mr + rows - 1];
}

/// Calls body(first, vectors, tiles) for each strip, which has `tiles` micro-tiles. It goes from
/// right to left, because the last strip overwrites the start of the next row.
template <class V, class Body>
TILEMUL_ALWAYS_INLINE void for_each_strip(Index rows, Index cols, Body const &body) {
  for (Index end = vectors_for<V>(cols), vectors = 0; end > 0; end -= vectors) {
    vectors = next_extent<V, V::nr_vectors>(end);
    Index const most = strip_height<V>(rows, vectors);
    body(end - vectors, vectors, (rows + most - 1) / most);
  }
}

template <class V>
Index strip_tiles(Index rows, Index cols) {
  Index all = 0;
  for_each_strip<V>(rows, cols, [&](Index, Index, Index tiles) { all += tiles; });
  return all;
}

template <class V, class T = typename V::Scalar>
void macrokernel_strips(StripArgs<T> &args) {
  for_each_strip<V>(args.rows, args.cols, [&](Index first, Index vectors, Index tiles) {
    Index const last_lanes = at_most<V>(V::lanes, args.cols - (first + vectors - 1) * V::lanes);
    auto const run = [&](Index height, Index top, Index bottom) {
      strip_microkernel_for<V>(height, vectors,
                               std::make_integer_sequence<int, V::nr_vectors * max_mr>())(
          args, {top, bottom, first, last_lanes});
    };
    if constexpr (!std::is_floating_point_v<T>)
      return run(at_most<V>(max_mr, args.rows), 0, args.rows);
    // Two heights cover the rows exactly. But each takes its own pass over the products, and the
    // unused lanes of the second would overwrite the first row of the next product.
    Index const height = (args.rows + tiles - 1) / tiles;
    bool const may_use_two = args.count == 1 || last_lanes == V::lanes;
    Index const lower_rows = may_use_two ? (tiles * height - args.rows) * (height - 1) : 0;
    run(height, 0, args.rows - lower_rows);
    if (lower_rows > 0)
      run(height - 1, args.rows - lower_rows, args.rows);
  });
}

/// An entry gets the same bits wherever it lies in the run, and with either kind of store.
template <class V, class T = typename V::Scalar>
void write_run(RunArgs<T> const &args) {
  constexpr Index line = cache_line_bytes / sizeof(T);
  Index const count = args.count;
  T const *const sums = args.sums;
  T *const c = args.c;
  T const *const next_c = args.next_c;
  auto const scale = V::broadcast(args.alpha);
  auto const keep = V::broadcast(args.beta);
  Index const whole_lines = count - count % line;
  auto const for_each_vector = [&](auto const &body) __attribute__((always_inline)) {
    for (Index j = 0; j < whole_lines; j += line) {
      if (next_c)
        __builtin_prefetch(next_c + j, 0, into_l2);
      TILEMUL_IN_REGISTERS
      for (Index lane = 0; lane < line; lane += V::lanes)
        body(c + j + lane, V::load(sums + j + lane));
    }
  };
  using Vector = typename V::Vector;
  if constexpr (V::can_stream)
    if (args.streams)
      return for_each_vector([&](T *to, Vector sum) { V::stream(to, V::multiply(scale, sum)); });
  if (args.beta == T(0))
    for_each_vector([&](T *to, Vector sum) { V::store(to, V::multiply(scale, sum)); });
  else
    for_each_vector([&](T *to, Vector sum) {
      V::store(to, V::multiply_add(scale, sum, V::multiply(keep, V::load(to))));
    });
  add_row<V>(count - whole_lines, args.alpha, sums + whole_lines, args.beta, c + whole_lines);
}

} // namespace tilemul::detail::cpu::simd
