#pragma once

// Complex products on the real micro-kernel. B and C stay interleaved, as real matrices with twice
// the columns. The real and the imaginary parts of A each multiply B into a real micro-tile, and
// the two are combined as they are written. Conjugation only changes signs in that last step.

#include <tilemul/core/complex.hpp>
#include <tilemul/cpu/isa/microtile.hpp>

#include <type_traits>

namespace tilemul::detail::cpu::simd {

/// The registers of the real vector type R, taken as complex entries.
template <class R>
struct ComplexVectors {
  using Real = R;
  using Scalar = Complex<typename R::Scalar>;
  using Vector = typename R::Vector;
  using Mask = typename R::Mask;
  static constexpr int lanes = R::lanes / 2;
  static constexpr int mr = R::mr / 2; // each row of C takes two rows of registers
  static constexpr int nr_vectors = R::nr_vectors;
  static constexpr bool can_stream = R::can_stream;

  /// even odd even odd …
  static Vector alternating(typename R::Scalar even, typename R::Scalar odd) {
    Vector low;
    Vector high;
    R::zip(R::broadcast(even), R::broadcast(odd), low, high);
    return low;
  }

  /// One number, ready to multiply a vector and its swapped pairs.
  struct Factor {
    Vector real;
    Vector imag;
    bool is_real; // then a NaN in one part of an entry must spare the other
  };

  static Factor broadcast(Scalar x) {
    return {R::broadcast(x.re), alternating(-x.im, x.im), x.im == 0};
  }

  static Vector multiply(Factor x, Vector y) { return add_crossed(x, y, R::multiply(x.real, y)); }

  static Vector multiply_add(Factor x, Vector y, Vector sum) {
    return add_crossed(x, y, R::multiply_add(x.real, y, sum));
  }

  static Vector add_crossed(Factor x, Vector y, Vector sum) {
    return x.is_real ? sum : R::multiply_add(x.imag, R::swap_pairs(y), sum);
  }

  static Mask first(Index count) { return R::first(2 * count); }
  static Vector load(Scalar const *from) { return R::load(&from->re); }
  static Vector load(Scalar const *from, Mask mask) { return R::load(&from->re, mask); }
  static void store(Scalar *to, Vector x) { R::store(&to->re, x); }
  static void store(Scalar *to, Vector x, Mask mask) { R::store(&to->re, x, mask); }
  static void stream(Scalar *to, Vector x) { R::stream(&to->re, x); }
  static void store_fence() { R::store_fence(); }
};

template <class V, int Rows, int Vectors, bool Masked>
class ComplexMicrotile {
  using T = typename V::Scalar;
  using R = typename V::Real;

public:
  TILEMUL_ALWAYS_INLINE explicit ComplexMicrotile(Index last_lanes)
      : by_real_(2 * last_lanes), by_imag_(2 * last_lanes), last_lanes_(last_lanes) {}

  TILEMUL_ALWAYS_INLINE void add(T const *a, Index row_stride, T const *b, Index panel_stride) {
    by_real_.add(&a->re, 2 * row_stride, &b->re, 2 * panel_stride);
    by_imag_.add(&a->im, 2 * row_stride, &b->re, 2 * panel_stride);
  }

  /// With signs s and t for the conjugations, (p + s·q·i)(x + t·y·i) is
  /// (p·x − s·t·q·y) + (t·p·y + s·q·x)·i.
  TILEMUL_ALWAYS_INLINE auto product(bool conjugates_a, bool conjugates_b) const {
    RealOf<T> const s = conjugates_a ? -1 : 1;
    RealOf<T> const t = conjugates_b ? -1 : 1;
    auto const real_signs = V::alternating(1, t);
    auto const imag_signs = V::alternating(-s * t, s);
    auto const combined = [&](int i, int v) __attribute__((always_inline)) {
      return R::multiply_add(imag_signs, R::swap_pairs(by_imag_.sum(i, v)),
                             R::multiply(real_signs, by_real_.sum(i, v)));
    };
    return Microtile<V, Rows, Vectors, Masked>(last_lanes_, combined);
  }

  TILEMUL_ALWAYS_INLINE void write(MacrokernelArgs<T> const &args, T *c) const {
    product(args.conjugates_a, args.conjugates_b).write(args, c);
  }

private:
  Microtile<R, Rows, Vectors, Masked> by_real_;
  Microtile<R, Rows, Vectors, Masked> by_imag_;
  Index last_lanes_;
};

template <class V, int Rows, int Vectors, bool Masked>
using MicrotileOf =
    std::conditional_t<is_complex<typename V::Scalar>, ComplexMicrotile<V, Rows, Vectors, Masked>,
                       Microtile<V, Rows, Vectors, Masked>>;

} // namespace tilemul::detail::cpu::simd
