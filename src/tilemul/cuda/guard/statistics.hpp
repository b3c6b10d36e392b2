#pragma once

// What the guard measures in an operand. It cuts each row into segments along k, and needs only
// one pass, because nothing here depends on the row's scale.

#include <tilemul/core/complex.hpp>
#include <tilemul/core/index.hpp>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace tilemul::detail::cuda {

inline constexpr int segment_length = 128;

/// The bits of a float or a double.
template <class Real>
struct Binary {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr int bias = std::numeric_limits<Real>::max_exponent - 1;

  TILEMUL_HOST_DEVICE static Bits of(Real x) {
    Bits bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
  }

  /// The result must be a normal number.
  TILEMUL_HOST_DEVICE static Real power_of_two(int exponent) {
    Bits const bits = static_cast<Bits>(exponent + bias) << mantissa_bits;
    Real x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
  }
};

/// Read as an integer, the leading bits of a normal number are a fixed-point logarithm: at most
/// (log₂|x| + bias) · log_unit, and not much less.
inline constexpr int log_fraction_bits = 4;
inline constexpr int log_unit = 1 << log_fraction_bits;

template <class Real>
struct Statistics {
  static constexpr std::uint16_t all_zero = 0xFFFF;

  Real sum_of_squares;
  std::uint32_t log_sum : 24; // over the normal values
  std::uint32_t normals : 8;
  std::uint16_t largest_log; // that of Inf and NaN is above all others
  /// Every value is a multiple of 2^(finest_bit − bias − mantissa_bits).
  std::uint16_t finest_bit;

  TILEMUL_HOST_DEVICE static Statistics of_zeros() { return {0, 0, 0, 0, all_zero}; }

  /// Of a complex value, the larger part gives the logarithm.
  template <class Value, int Count>
  TILEMUL_HOST_DEVICE static Statistics of(Value const (&values)[Count]) {
    using Bits = typename Binary<Real>::Bits;
    constexpr int low_bits = 8 * sizeof(Real) - 32;
    constexpr int exponent_shift = Binary<Real>::mantissa_bits - low_bits;
    Statistics all = of_zeros();
    Bits mantissas = Bits{1} << Binary<Real>::mantissa_bits;
    std::uint32_t below_smallest = ~0U; // a zero wraps round to this, and so does not count
    // Returns the leading word of the magnitude, which is 0 only for a zero.
    auto const add_part = [&](Real x) {
      Bits const bits = Binary<Real>::of(x);
      std::uint32_t const word = (static_cast<std::uint32_t>(bits >> low_bits) & ~(1U << 31)) |
                                 (low_bits > 0 && static_cast<std::uint32_t>(bits) != 0 ? 1 : 0);
      all.sum_of_squares += x * x;
      mantissas |= bits;
      below_smallest = lesser(below_smallest, word - 1);
      return word;
    };
    std::uint32_t largest = 0;
    std::uint32_t log_sum = 0;
    std::uint32_t normals = 0;
    for (Value const value : values) {
      std::uint32_t word = add_part(real_part(value));
      if constexpr (is_complex<Value>)
        word = greater(word, add_part(value.im));
      largest = greater(largest, word);
      if (word >= 1U << exponent_shift) {
        log_sum += word >> (exponent_shift - log_fraction_bits);
        ++normals;
      }
    }
    all.log_sum = log_sum;
    all.normals = normals;
    all.largest_log = largest >> (exponent_shift - log_fraction_bits);
    // Floats get no credit for trailing zeros. A small one becomes a subnormal half, beside which
    // tensor cores truncate a sum more coarsely, even if that half is exact.
    if (largest != 0)
      all.finest_bit =
          ((below_smallest + 1) >> exponent_shift) + (low_bits > 0 ? trailing_zeros(mantissas) : 0);
    return all;
  }

  /// Beyond one segment, log_sum and normals overflow.
  TILEMUL_HOST_DEVICE void merge(Statistics const &other) {
    sum_of_squares += other.sum_of_squares;
    log_sum += other.log_sum;
    normals += other.normals;
    largest_log = greater(largest_log, other.largest_log);
    finest_bit = lesser(finest_bit, other.finest_bit);
  }

  TILEMUL_HOST_DEVICE bool is_zero() const { return finest_bit == all_zero; }
  TILEMUL_HOST_DEVICE int largest_exponent() const {
    return largest_log / log_unit - Binary<Real>::bias;
  }

private:
  TILEMUL_HOST_DEVICE static int trailing_zeros(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __ffsll(bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
  }
};

} // namespace tilemul::detail::cuda
