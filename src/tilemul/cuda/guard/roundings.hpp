#pragma once

// How the two guarded paths round their operands. certificate.hpp lists what a Rounding has.

#include <tilemul/cuda/guard/statistics.hpp>
#include <tilemul/cuda/wgmma/moduli.hpp>

namespace tilemul::detail::cuda {

/// For the path split. A row's largest value goes near the top of a half's range, and the unit is
/// the smallest subnormal half. The parts of a complex row count as two rows.
struct RoundingToHalves {
  using Value = float;
  static constexpr int widest_exponent = 48;
  static constexpr bool counts_values = true;
  static constexpr int levels = 1;
  static constexpr int unit_exponent = -24;

  TILEMUL_HOST_DEVICE static int exponent(Statistics<float> const &row) {
    constexpr int top_exponent = 14;
    return top_exponent - unit_exponent - row.largest_exponent();
  }

  TILEMUL_HOST_DEVICE static float tolerance(Index /*k*/) { return 0x1p-24F; }
  TILEMUL_HOST_DEVICE static constexpr int extra_bits(int /*level*/) { return 0; }
};

/// For the path residues. By the Cauchy–Schwarz inequality, no sum exceeds the product of the
/// norms of its row and its column, so those may reach the root of what the moduli can hold.
template <class T>
struct RoundingToIntegers {
  using Value = T;
  static constexpr int widest_exponent = 400;
  static constexpr bool counts_values = false;
  static constexpr int levels = Moduli<T>::levels;

  TILEMUL_HOST_DEVICE static int exponent(Statistics<double> const &row) {
    return ilogb(largest_sum / row.sum_of_squares) >> 1;
  }

  /// Rounding errors have random signs, so the error that is seen is about √k times smaller.
  TILEMUL_HOST_DEVICE static float tolerance(Index k) {
    return 8 * sqrtf(static_cast<float>(k)) * 0x1p-53F;
  }

  /// A further modulus has over 6 bits, and two have over 14. The two factors share them.
  TILEMUL_HOST_DEVICE static constexpr int extra_bits(int level) {
    return level == 0 ? 0 : level == 1 ? 3 : 7;
  }

private:
  static constexpr double largest_sum = Moduli<T>::largest_sum(0);
  static_assert(largest_sum * (1 << 2 * 3) <= Moduli<T>::largest_sum(1));
  static_assert(levels < 3 || largest_sum * (1 << 2 * 7) <= Moduli<T>::largest_sum(levels - 1));
};

} // namespace tilemul::detail::cuda
