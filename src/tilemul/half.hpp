#pragma once

// Floating-point numbers of 16 bits, for the inputs of a product. They only store a value: they
// convert to and from float, and all arithmetic is float's.

#include <tilemul/core/macros.hpp>

#include <cstdint>

#define TILEMUL_CONVERSION TILEMUL_HOST_DEVICE TILEMUL_ALWAYS_INLINE

namespace tilemul {
namespace detail {

template <class To, class From>
TILEMUL_CONVERSION To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

inline constexpr std::uint32_t float_sign = 0x8000'0000;
inline constexpr std::uint32_t float_infinity = 0x7F80'0000;

/// Drops the lowest `dropped` bits, rounding to nearest, and a tie to even.
TILEMUL_CONVERSION std::uint32_t rounded_shift(std::uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

} // namespace detail

/// IEEE 754's binary16, with 11 significant bits and values up to 65504.
class half {
public:
  half() = default;

  /// Rounds to nearest.
  TILEMUL_CONVERSION half(float value) {
    auto const all = detail::bit_cast<std::uint32_t>(value);
    std::uint32_t const magnitude = all & ~detail::float_sign;
    int const exponent = static_cast<int>(magnitude >> 23) - 127;
    std::uint32_t result = 0;
    if (magnitude > detail::float_infinity)
      result = infinity | 0x200; // a quiet NaN
    else if (exponent > 15)
      result = infinity;
    else if (exponent >= -14)
      result = detail::rounded_shift(magnitude - rebias, extra_bits);
    else if (exponent >= -25) // a subnormal, which counts units of 2⁻²⁴
      result = detail::rounded_shift((magnitude & 0x7F'FFFF) | 0x80'0000, -1 - exponent);
    bits_ = static_cast<std::uint16_t>(result | (all & detail::float_sign) >> 16);
  }

  TILEMUL_CONVERSION operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
    return value;
#else
    // Masks in place of branches, so that loops vectorise.
    std::uint32_t const magnitude = bits_ & 0x7FFFU;
    std::uint32_t const special = magnitude >= infinity ? detail::float_infinity : 0;
    std::uint32_t const normal = ((magnitude << extra_bits) + rebias) | special;
    auto const subnormal =
        detail::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    std::uint32_t const is_normal = -static_cast<std::uint32_t>(magnitude >= 0x400);
    return detail::bit_cast<float>((normal & is_normal) | (subnormal & ~is_normal) |
                                   (bits_ & 0x8000U) << 16);
#endif
  }

private:
  static constexpr std::uint32_t infinity = 0x7C00;
  static constexpr int extra_bits = 13;                     // of a float's mantissa
  static constexpr std::uint32_t rebias = (127 - 15) << 23; // from a half's exponent to a float's

  std::uint16_t bits_;
};

/// The upper half of a float: its whole range, with 8 significant bits.
class bfloat16 {
public:
  bfloat16() = default;

  /// Rounds to nearest.
  TILEMUL_CONVERSION bfloat16(float value) {
    auto const all = detail::bit_cast<std::uint32_t>(value);
    bool const is_nan = (all & ~detail::float_sign) > detail::float_infinity;
    bits_ = static_cast<std::uint16_t>(is_nan ? all >> 16 | 0x40 : detail::rounded_shift(all, 16));
  }

  TILEMUL_CONVERSION operator float() const {
    return detail::bit_cast<float>(std::uint32_t{bits_} << 16);
  }

private:
  std::uint16_t bits_;
};

} // namespace tilemul

#undef TILEMUL_CONVERSION
