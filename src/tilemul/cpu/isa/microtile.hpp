#pragma once

#include <tilemul/cpu/isa/registers.hpp>
#include <tilemul/cpu/microkernels.hpp>

#include <limits>

namespace tilemul::detail::cpu::simd {

/// What the unused lanes of a vector hold. With 0 there, an Inf in A would raise FE_INVALID,
/// although C has no NaN. Arithmetic on a quiet NaN raises nothing.
template <class V, class T = typename V::Scalar>
struct Padding {
  static constexpr T value = std::numeric_limits<T>::quiet_NaN(); // 0 for integers

  /// Zeros in the first lanes, and `value` in the rest.
  TILEMUL_ALWAYS_INLINE static typename V::Vector after(Index used_lanes) {
    static constexpr Padding table;
    return V::load(table.entries + V::lanes - used_lanes);
  }

  constexpr Padding() {
    for (int lane = 0; lane < V::lanes; ++lane)
      entries[V::lanes + lane] = value;
  }

  T entries[2 * V::lanes] = {};
};

/// The accumulators of the micro-kernel: Rows × Vectors registers, which is MR × NR entries except
/// at an edge of C. If Masked, only the first lanes of each row's last vector exist in B and C.
template <class V, int Rows, int Vectors, bool Masked>
class Microtile {
  using T = typename V::Scalar;
  using Vector = typename V::Vector;
  using Factor = decltype(V::broadcast(0));

public:
  TILEMUL_ALWAYS_INLINE explicit Microtile(Index last_lanes)
      : Microtile(
            last_lanes, [&](int /*i*/, int v) __attribute__((always_inline)) {
              return is_partial(v) ? Padding<V>::after(last_lanes) : V::broadcast(0);
            }) {}

  /// Starts from the sums sum_of(row, vector).
  template <class SumOf>
  TILEMUL_ALWAYS_INLINE Microtile(Index last_lanes, SumOf const &sum_of)
      : mask_(V::first(last_lanes)) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = sum_of(i, v);
    }
  }

  TILEMUL_ALWAYS_INLINE Vector sum(int i, int v) const { return sums_[i][v]; }

  /// A rank-1 update: adds the outer product of a column of A and a row of B.
  TILEMUL_ALWAYS_INLINE void add(T const *a, Index row_stride, T const *b, Index panel_stride) {
    Vector row[Vectors];
    TILEMUL_IN_REGISTERS
    for (int v = 0; v < Vectors; ++v)
      row[v] = load_b(b + v * panel_stride, v);
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      Vector const factor = V::broadcast(a[i * row_stride]);
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = V::multiply_add(factor, row[v], sums_[i][v]);
    }
  }

  /// C = alpha·sums + beta·C.
  TILEMUL_ALWAYS_INLINE void write(MacrokernelArgs<T> const &args, T *c) {
    if (args.beta != T(0))
      return accumulate(V::broadcast(args.alpha), V::broadcast(args.beta), c, args.c_row_stride);
    if (args.alpha != T(1)) // scaling costs as much as a step of k, so skip it if possible
      scale(V::broadcast(args.alpha));
    if constexpr (can_stream)
      if (args.streams_c)
        return stream(c, args.c_row_stride);
    overwrite(c, args.c_row_stride);
  }

  /// Stores the sums as they are, with the unused lanes too.
  TILEMUL_ALWAYS_INLINE void store_whole(T *to, Index row_stride) const {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, to += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        V::store(to + v * V::lanes, sums_[i][v]);
    }
  }

private:
  // To save code, only whole, real micro-tiles of the full height have streaming stores.
  static constexpr bool can_stream = V::can_stream && sizeof(Vector) == cache_line_bytes &&
                                     Rows == V::mr && !Masked && !is_complex<T>;

  TILEMUL_ALWAYS_INLINE void scale(Factor alpha) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        sums_[i][v] = V::multiply(alpha, sums_[i][v]);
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

  TILEMUL_ALWAYS_INLINE void stream(T *c, Index row_stride) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, c += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v)
        V::stream(c + v * V::lanes, sums_[i][v]);
    }
  }

  TILEMUL_ALWAYS_INLINE void accumulate(Factor alpha, Factor beta, T *c, Index row_stride) {
    TILEMUL_IN_REGISTERS
    for (int i = 0; i < Rows; ++i, c += row_stride) {
      TILEMUL_IN_REGISTERS
      for (int v = 0; v < Vectors; ++v) {
        Vector const kept = V::multiply(beta, load(c + v * V::lanes, v));
        store(c + v * V::lanes, V::multiply_add(alpha, sums_[i][v], kept), v);
      }
    }
  }

  static constexpr bool is_partial(int v) { return Masked && v == Vectors - 1; }

  TILEMUL_ALWAYS_INLINE Vector load(T const *from, int v) const {
    return is_partial(v) ? V::load(from, mask_) : V::load(from);
  }

  TILEMUL_ALWAYS_INLINE Vector load_b(T const *from, int v) const {
    if constexpr (!V::nan_sum_is_quiet)
      if (is_partial(v))
        return V::load(from, mask_, Padding<V>::value);
    return load(from, v);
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
