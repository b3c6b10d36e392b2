#pragma once

#include <tilemul/cpu/isa/registers.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu::simd {

/// A store past the caches pays only if it fills a whole line.
template <class V>
inline constexpr bool can_stream = sizeof(typename V::Vector) == cache_line_bytes;

/// Rows × Vectors registers of sums. If Ragged, only some lanes of a row's last
/// vector exist in B and C.
template <class V, int Rows, int Vectors, bool Ragged>
class Tile {
  using T = typename V::Scalar;
  using Vector = typename V::Vector;

public:
  TILEMUL_ALWAYS_INLINE explicit Tile(Index last_lanes) : mask_(V::first(last_lanes)) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = V::broadcast(0);
    }
  }

  /// Adds the outer product of a column of A and a row of B.
  TILEMUL_ALWAYS_INLINE void add(T const *a, Index row_stride, T const *b, Index sliver_stride) {
    Vector row[Vectors];
    TILEMUL_IN_REGISTERS
    for (int v = 0; v < Vectors; ++v)
      row[v] = load(b + v * sliver_stride, v);
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      Vector const factor = V::broadcast(a[i * row_stride]);
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = V::multiply_add(factor, row[v], sums_[i][v]);
    }
  }

  /// C = alpha·sums + beta·C.
  TILEMUL_ALWAYS_INLINE void write(Block<T> const &block, T *c) {
    if (block.beta != T(0))
      return write_onto(V::broadcast(block.alpha), V::broadcast(block.beta), c, block.c_row_stride);
    if (block.alpha != T(1)) // it would cost as much as a step of k
      scale(V::broadcast(block.alpha));
    if constexpr (can_stream<V> && Rows == V::tile_rows && !Ragged)
      if (block.streams_c)
        return stream(c, block.c_row_stride);
    overwrite(c, block.c_row_stride);
  }

private:
  TILEMUL_ALWAYS_INLINE void scale(Vector alpha) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = V::multiply(alpha, sums_[i][v]);
    }
  }

  /// C = sums, past the caches. That spares reading the lines that are overwritten.
  TILEMUL_ALWAYS_INLINE void stream(T *c, Index row_stride) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, c += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        V::stream(c + v * V::lanes, sums_[i][v]);
    }
  }

  TILEMUL_ALWAYS_INLINE void overwrite(T *c, Index row_stride) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, c += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        store(c + v * V::lanes, sums_[i][v], v);
    }
  }

  TILEMUL_ALWAYS_INLINE void write_onto(Vector alpha, Vector beta, T *c, Index row_stride) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, c += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v) {
        Vector const kept = V::multiply(beta, load(c + v * V::lanes, v));
        store(c + v * V::lanes, V::multiply_add(alpha, sums_[i][v], kept), v);
      }
    }
  }

  static constexpr bool is_partial(int v) { return Ragged && v == Vectors - 1; }

  TILEMUL_ALWAYS_INLINE Vector load(T const *from, int v) const {
    return is_partial(v) ? V::load(from, mask_) : V::load(from);
  }

  TILEMUL_ALWAYS_INLINE void store(T *to, Vector x, int v) const {
    if (is_partial(v))
      V::store(to, x, mask_);
    else
      V::store(to, x);
  }

  Vector sums_[Rows][Vectors];
  typename V::Mask mask_;
};

} // namespace tilemul::detail::cpu::simd
