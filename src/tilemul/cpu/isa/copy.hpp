#pragma once

// From a matrix with any strides to slivers: packing, and transposing.

#include <tilemul/cpu/isa/lanes.hpp>

namespace tilemul::detail::cpu::simd {

/// Each round of perfect shuffles rotates the bits of an entry's position by one.
template <class V>
TILEMUL_ALWAYS_INLINE void transpose(typename V::Vector (&square)[V::lanes]) {
  TILEMUL_IN_REGISTERS
  for (int round = 1; round < V::lanes; round *= 2) {
    typename V::Vector zipped[V::lanes];
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < V::lanes / 2; ++i)
      V::zip(square[i], square[i + V::lanes / 2], zipped[2 * i], zipped[2 * i + 1]);
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < V::lanes; ++i)
      square[i] = zipped[i];
  }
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

/// Reads `count` neighbours along a line of the source, from one to a vector's worth.
template <class V, bool Contiguous, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE typename V::Vector read(T const *from, Index stride, Index count) {
  if constexpr (Contiguous)
    return load_first<V>(from, count);
  else
    return gather<V>(from, stride, count);
}

/// For a source whose rows are its lines in memory.
template <class V, bool Contiguous, class T = typename V::Scalar>
void copy_rows(Index rows, Index cols, Strided<T const> from, Slivers<T> to) {
  constexpr Index band = 8; // rows read side by side: few enough for the prefetchers to follow
  for (Index top = 0; top < rows; top += band) {
    Index const bottom = at_most<V>(rows, top + band);
    for (Index j = 0; j < cols; j += V::lanes) {
      Index const count = at_most<V>(V::lanes, cols - j);
      T *const sliver = to.data + j / V::lanes * to.sliver_stride;
      for (Index i = top; i < bottom; ++i) {
        T const *const source = from.data + i * from.row_stride + j * from.col_stride;
        __builtin_prefetch(source + band * from.row_stride, 0, into_l2);
        store_first<V>(sliver + i * to.row_stride,
                       read<V, Contiguous>(source, from.col_stride, count), count);
      }
    }
  }
}

/// Up to lanes × lanes entries, read along columns and written along rows.
template <class V, bool Contiguous, class T = typename V::Scalar>
TILEMUL_ALWAYS_INLINE void copy_square(Index rows, Index cols, Strided<T const> from, T *to,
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

/// For a source whose columns are its lines in memory.
template <class V, bool Contiguous, class T = typename V::Scalar>
void copy_columns(Index rows, Index cols, Strided<T const> from, Slivers<T> to) {
  for (Index j = 0; j < cols; j += V::lanes)
    for (Index i = 0; i < rows; i += V::lanes) {
      Strided<T const> const source{from.data + i * from.row_stride + j * from.col_stride,
                                    from.row_stride, from.col_stride};
      T *const target = to.data + j / V::lanes * to.sliver_stride + i * to.row_stride;
      if (Contiguous && i + V::lanes <= rows && j + V::lanes <= cols)
        copy_square<V, Contiguous>(V::lanes, V::lanes, source, target, to.row_stride);
      else
        copy_square<V, Contiguous>(at_most<V>(V::lanes, rows - i), at_most<V>(V::lanes, cols - j),
                                   source, target, to.row_stride);
    }
}

template <class V, class T = typename V::Scalar>
void copy(Index rows, Index cols, Strided<T const> const &from, Slivers<T> const &to) {
  if (from.col_stride == 1)
    copy_rows<V, true>(rows, cols, from, to);
  else if (from.row_stride == 1)
    copy_columns<V, true>(rows, cols, from, to);
  else if (from.col_stride <= from.row_stride)
    copy_rows<V, false>(rows, cols, from, to);
  else
    copy_columns<V, false>(rows, cols, from, to);
}

} // namespace tilemul::detail::cpu::simd
