#pragma once

// Vectors of four lanes, for instruction sets with 128-bit registers and no masks.

#include <tilemul/cpu/isa/registers.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu::simd {

/// R is one register: it has Scalar, Register (a vector type of the compiler's),
/// nr_vectors and multiply_add. Four doubles take two registers.
template <class R>
struct FourLanes {
  using Scalar = typename R::Scalar;
  using Register = typename R::Register;
  using Mask = Index;
  static constexpr int lanes = 4;
  static constexpr int mr = 4;
  static constexpr int nr_vectors = R::nr_vectors;
  static constexpr int dot_mr = nr_vectors;
  static constexpr int dot_nr = 4;
  static constexpr bool nan_sum_is_quiet = false;
  static constexpr bool can_stream = false;
  static constexpr int width = sizeof(Register) / sizeof(Scalar);

  struct Vector {
    Register parts[lanes / width];
    Scalar operator[](int lane) const { return parts[lane / width][lane % width]; }
  };

  static Vector of(Scalar x0, Scalar x1, Scalar x2, Scalar x3) {
    if constexpr (width == lanes)
      return {{Register{x0, x1, x2, x3}}};
    else
      return {{Register{x0, x1}, Register{x2, x3}}};
  }

  static Vector broadcast(Scalar x) { return of(x, x, x, x); }

  static Vector multiply(Vector x, Vector y) {
    TILEMUL_IN_REGISTERS
    for (int part = 0; part < lanes / width; ++part)
      x.parts[part] *= y.parts[part];
    return x;
  }

  static Vector multiply_add(Vector x, Vector y, Vector sum) {
    TILEMUL_IN_REGISTERS
    for (int part = 0; part < lanes / width; ++part)
      sum.parts[part] = R::multiply_add(x.parts[part], y.parts[part], sum.parts[part]);
    return sum;
  }

  static Mask first(Index count) { return count; }

  static Vector load(Scalar const *from) { return of(from[0], from[1], from[2], from[3]); }

  static Vector load(Scalar const *from, Mask count, Scalar fill = 0) {
    return of(from[0], count > 1 ? from[1] : fill, count > 2 ? from[2] : fill,
              count > 3 ? from[3] : fill);
  }

  static void store(Scalar *to, Vector x, Mask count = lanes) {
    TILEMUL_IN_REGISTERS
    for (int lane = 0; lane < lanes; ++lane)
      if (lane < count)
        to[lane] = x[lane];
  }

  static Vector swap_pairs(Vector x) { return of(x[1], x[0], x[3], x[2]); }

  static void zip(Vector x, Vector y, Vector &low, Vector &high) {
    low = of(x[0], y[0], x[1], y[1]);
    high = of(x[2], y[2], x[3], y[3]);
  }
};

} // namespace tilemul::detail::cpu::simd
