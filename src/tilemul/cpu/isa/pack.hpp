#pragma once

// Packs a matrix with any strides into micro-panels, transposing it in registers if need be.

#include <tilemul/cpu/isa/helpers.hpp>

namespace tilemul::detail::cpu::simd {

/// Transposes lanes × lanes entries. Each round of perfect shuffles rotates the bits of an entry's
/// position by one, so log₂(lanes) rounds swap its row and column.
template <class V>
TILEMUL_ALWAYS_INLINE void transpose(typename V::Vector (&square)[V::lanes]) {
  TILEMUL_IN_REGISTERS
  for (int round = 1; round < V::lanes; round *= 2)
    perfect_shuffle<V>(square);
}

/// Lanes from `count` on repeat the last entry. Separate loads beat the gather
/// instructions on AMD's CPUs, and on Intel's with current microcode.
template <class V, class T = typename V::Scalar>
typename V::Vector gather(T const *from, Index stride, Index count) {
  T entries[V::lanes];
  TILEMUL_IN_REGISTERS
  for (int lane = 0; lane < V::lanes; ++lane)
    entries[lane] = from[at_most<V>(count - 1, lane) * stride];
  return V::load(entries);
}

/// Reads `count` entries, from 1 to lanes, that are `stride` apart.
template <class V, bool Contiguous, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE typename V::Vector read(T const *from, Index stride, Index count) {
  if constexpr (Contiguous)
    return load_first<V>(from, count);
  else
    return gather<V>(from, stride, count);
}

/// For a source that is row-major, or has its smaller stride along the rows.
template <class V, bool Contiguous, class T = typename V::Scalar>
void pack_rows(Index rows, Index cols, Strided<T const> from, Micropanels<T> to) {
  constexpr Index rows_at_once = 8; // few enough streams for the hardware prefetchers
  for (Index top = 0; top < rows; top += rows_at_once) {
    Index const bottom = at_most<V>(rows, top + rows_at_once);
    for (Index j = 0; j < cols; j += V::lanes) {
      Index const count = at_most<V>(V::lanes, cols - j);
      T *const micropanel = to.data + j / V::lanes * to.panel_stride;
      for (Index i = top; i < bottom; ++i) {
        T const *const source = from.data + i * from.row_stride + j * from.col_stride;
        if (i + rows_at_once < rows) // rows beyond a short block would only waste bandwidth
          __builtin_prefetch(source + rows_at_once * from.row_stride, 0, into_l2);
        store_first<V>(micropanel + i * to.row_stride,
                       read<V, Contiguous>(source, from.col_stride, count), count);
      }
    }
  }
}

/// Up to lanes × lanes entries, read along columns and written along rows.
template <class V, bool Contiguous, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void pack_square(Index rows, Index cols, Strided<T const> from, T *to,
                                       Index to_row_stride) {
  typename V::Vector square[V::lanes];
  TILEMUL_IN_REGISTERS
  for (int j = 0; j < V::lanes; ++j) {
    T const *const source = from.data + at_most<V>(cols - 1, j) * from.col_stride;
    __builtin_prefetch(source + V::lanes * from.col_stride, 0, into_l2);
    square[j] = read<V, Contiguous>(source, from.row_stride, rows);
  }
  transpose<V>(square);
  TILEMUL_IN_REGISTERS
  for (int i = 0; i < V::lanes; ++i)
    if (i < rows)
      store_first<V>(to + i * to_row_stride, square[i], cols);
}

/// For a source that is column-major, or has its smaller stride down the columns.
template <class V, bool Contiguous, class T = typename V::Scalar>
void pack_columns(Index rows, Index cols, Strided<T const> from, Micropanels<T> to) {
  for (Index j = 0; j < cols; j += V::lanes)
    for (Index i = 0; i < rows; i += V::lanes) {
      Strided<T const> const source{from.data + i * from.row_stride + j * from.col_stride,
                                    from.row_stride, from.col_stride};
      T *const target = to.data + j / V::lanes * to.panel_stride + i * to.row_stride;
      if (Contiguous && i + V::lanes <= rows && j + V::lanes <= cols)
        pack_square<V, Contiguous>(V::lanes, V::lanes, source, target, to.row_stride);
      else
        pack_square<V, Contiguous>(at_most<V>(V::lanes, rows - i), at_most<V>(V::lanes, cols - j),
                                   source, target, to.row_stride);
    }
}

/// Complex entries are wide enough to move one by one.
template <class V, class T = typename V::Scalar>
void pack_entries(Index rows, Index cols, Strided<T const> from, Micropanels<T> to) {
  for (Index j = 0; j < cols; j += V::lanes) {
    Index const count = at_most<V>(V::lanes, cols - j);
    T *const micropanel = to.data + j / V::lanes * to.panel_stride;
    for (Index i = 0; i < rows; ++i) {
      T const *const source = from.data + i * from.row_stride + j * from.col_stride;
      __builtin_prefetch(source + (V::lanes + i % V::lanes) * from.col_stride, 0, into_l2);
      TILEMUL_IN_REGISTERS
      for (int lane = 0; lane < V::lanes; ++lane)
        if (lane < count)
          __builtin_memcpy(micropanel + i * to.row_stride + lane, source + lane * from.col_stride,
                           sizeof(T));
    }
  }
}

template <class V, class T = typename V::Scalar>
void pack(Index rows, Index cols, Strided<T const> const &from, Micropanels<T> const &to) {
  if (from.col_stride == 1)
    pack_rows<V, true>(rows, cols, from, to);
  else if constexpr (is_complex<T>)
    pack_entries<V>(rows, cols, from, to);
  else if (from.row_stride == 1)
    pack_columns<V, true>(rows, cols, from, to);
  else if (from.col_stride <= from.row_stride)
    pack_rows<V, false>(rows, cols, from, to);
  else
    pack_columns<V, false>(rows, cols, from, to);
}

} // namespace tilemul::detail::cpu::simd
