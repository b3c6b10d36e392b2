#pragma once

// The micro-kernel for an interleaved batch. Its vectors run across the batch, so it reads like
// scalar code, and no lane is idle however small the matrices are.

#include <tilemul/cpu/isa/helpers.hpp>

namespace tilemul::detail::cpu::simd {

/// A sum of products in each lane.
template <class V, bool IsComplex = is_complex<typename V::Scalar>>
struct LaneSums {
  using Vector = typename V::Vector;
  using T = typename V::Scalar;

  TILEMUL_ALWAYS_INLINE void add(Vector x, Vector y) { sum = V::multiply_add(x, y, sum); }

  TILEMUL_ALWAYS_INLINE void store(InterleavedArgs<T> const & /*args*/, T *to) const {
    V::store(to, sum);
  }

  Vector sum = V::broadcast(0);
};

/// The four real products in (p + q·i)(x + y·i) are summed apart, and combined at the end.
template <class V>
struct LaneSums<V, true> {
  using Vector = typename V::Vector;
  using T = typename V::Scalar;
  using R = typename V::Real;

  TILEMUL_ALWAYS_INLINE void add(Vector x, Vector y) {
    straight = R::multiply_add(x, y, straight);
    crossed = R::multiply_add(x, R::swap_pairs(y), crossed);
  }

  /// The signs are those of ComplexMicrotile::product.
  TILEMUL_ALWAYS_INLINE void store(InterleavedArgs<T> const &args, T *to) const {
    RealOf<T> const s = args.conjugates_a ? -1 : 1;
    RealOf<T> const t = args.conjugates_b ? -1 : 1;
    auto const add_pairs = [](Vector x) {
      return R::multiply_add(R::broadcast(1), x, R::swap_pairs(x));
    };
    T imaginary[V::lanes];
    V::store(to, add_pairs(R::multiply(V::alternating(1, -s * t), straight)));
    V::store(imaginary, add_pairs(R::multiply(V::alternating(t, s), crossed)));
    for (int lane = 0; lane < V::lanes; ++lane)
      to[lane].im = imaginary[lane].im;
  }

  Vector straight = R::broadcast(0); // p·x and q·y
  Vector crossed = R::broadcast(0);  // p·y and q·x
};

template <class V, class T = typename V::Scalar>
void microkernel_interleaved(InterleavedArgs<T> const &shared) {
  constexpr int mr = interleaved_mr<T>;
  InterleavedArgs<T> const args = shared; // GCC assumes that a vector store may change `shared`
  for (Index lane = 0; lane < args.count; lane += V::lanes) {
    LaneSums<V> sums[mr * mr];
    for (Index p = 0, at = lane; p < args.depth; ++p, at += args.run_stride) {
      TILEMUL_IN_REGISTERS
      for (int entry = 0; entry < mr * mr; ++entry)
        sums[entry].add(V::load(args.a_rows[entry / mr] + at),
                        V::load(args.b_cols[entry % mr] + at));
    }
    TILEMUL_IN_REGISTERS
    for (int entry = 0; entry < mr * mr; ++entry)
      sums[entry].store(args, args.sums + entry * args.run_stride + lane);
  }
}

} // namespace tilemul::detail::cpu::simd
