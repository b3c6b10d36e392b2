#pragma once

// The macro-kernel for a symmetric product, like BLIS's gemmt: it writes only one triangle of C.

#include <tilemul/cpu/isa/macrokernel.hpp>

namespace tilemul::detail::cpu::simd {

/// Micro-tiles outside the triangle are skipped. Those that the diagonal crosses are computed into
/// a buffer, from which only the wanted entries are written.
template <class V, class T = typename V::Scalar>
void macrokernel_triangle(MacrokernelArgs<T> const &args, Diagonals written) {
  constexpr Index nr = V::nr_vectors * V::lanes;
  alignas(cache_line_bytes) T buffer[V::mr * nr];
  MacrokernelArgs<T> buffered = args;
  buffered.alpha = T(1);
  buffered.beta = T(0);
  buffered.c_row_stride = nr;
  auto const begin_of = [&](Index i) { return at_least<V>(0, i + written.lowest); };
  auto const end_of = [&](Index i) { return at_most<V>(args.cols, i + written.highest + 1); };

  for (Index top = 0, rows = 0; top < args.rows; top += rows) {
    rows = at_most<V>(V::mr, args.rows - top);
    Index const last = top + rows - 1;
    if (begin_of(top) >= end_of(last))
      continue;
    T const *const a = args.a.data + top * args.a.row_stride;
    Index const end = at_most<V>(args.cols, vectors_for<V>(end_of(last)) * V::lanes);
    auto const run = [&](Index v, Index vectors, Index last_lanes) {
      auto const tile = MicrokernelTable<V>::of(args, rows, vectors, last_lanes);
      T const *const b = args.b.data + v * args.b.panel_stride;
      Index const left = v * V::lanes;
      Index const right = left + (vectors - 1) * V::lanes + last_lanes;
      if (begin_of(last) <= left && right <= end_of(top))
        return tile(args, a, b, args.c + top * args.c_row_stride + left, last_lanes, 1);
      tile(buffered, a, b, buffer, last_lanes, 1);
      for (Index i = top; i <= last; ++i) {
        Index const j = at_least<V>(left, begin_of(i));
        if (Index const count = at_most<V>(right, end_of(i)) - j; count > 0)
          add_row<V>(count, args.alpha, buffer + (i - top) * nr + (j - left), args.beta,
                     args.c + i * args.c_row_stride + j);
      }
    };
    for_each_tile_column<V>(begin_of(top) / V::lanes, end, run);
  }
}

} // namespace tilemul::detail::cpu::simd
