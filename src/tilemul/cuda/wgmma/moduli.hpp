#pragma once

// Integers of up to 125 bits as their residues modulo some coprime numbers that fit a byte.
//
// A matrix's residues modulo one of them are a *plane*. A complex matrix has two planes for each:
// its moduli have a root r with r² ≡ −1, so x + iy ↦ x + ry and x + iy ↦ x − ry both preserve sums
// and products, and together they tell x and y. Conjugation swaps the two.

#include <tilemul/core/complex.hpp>
#include <tilemul/cuda/ptx/byte_arithmetic.hpp>

#include <array>
#include <cstdint>

namespace tilemul::detail::cuda {

__extension__ using Wide = unsigned __int128;

/// Reduces integers for one plane. It takes them with a bias, 2³¹ or 2⁶³, that makes them unsigned.
template <int PartCount>
struct Reducer {
  static constexpr std::uint32_t sum_bias = std::uint32_t{1} << 31;
  static constexpr std::uint64_t value_bias = std::uint64_t{1} << 63;

  /// A byte for each byte of each part of a value: the residue of a 1 in that place.
  std::uint32_t weights[PartCount][2];
  std::uint32_t minus_sum_bias;
  std::uint32_t minus_value_bias;
  std::uint32_t modulus;
  float inverse;

  /// The lowest byte of each result is the residue, as a signed number.
  TILEMUL_HOST_DEVICE std::uint32_t of_sum(std::uint32_t sum) const {
    return of_small(ptx::add_byte_products(sum, weights[0][0], minus_sum_bias));
  }

  TILEMUL_HOST_DEVICE std::uint32_t of_value(std::uint64_t const (&parts)[PartCount]) const {
    std::uint32_t small = minus_value_bias;
    for (int part = 0; part < PartCount; ++part)
      for (int word = 0; word < 2; ++word)
        small = ptx::add_byte_products(static_cast<std::uint32_t>(parts[part] >> 32 * word),
                                       weights[part][word], small);
    return of_small(small);
  }

private:
  TILEMUL_HOST_DEVICE std::uint32_t of_small(std::uint32_t small) const {
    return small - ptx::rounded_product(small, inverse) * modulus;
  }
};

/// The Chinese remainder theorem: an integer is Σ residue · weight, less a multiple of P, the
/// product of the moduli. The weights are cut into signed 16-bit digits, of which a word holds
/// two, for neighbouring planes.
template <int Planes>
struct Reconstructor {
  static constexpr int digit_bits = 16;
  static constexpr int digits = 128 / digit_bits;
  static constexpr int words = Planes / 4; // of residues

  std::uint32_t weights[digits][Planes / 2];
  std::uint32_t weights_over_p[Planes / 2]; // in units of 2⁻¹⁶
  std::int32_t p[digits];

  /// Each integer is exact, and its conversion rounds twice at most. Taking several at once spreads
  /// the cost of reading the weights.
  template <int Count>
  TILEMUL_HOST_DEVICE void operator()(std::uint32_t const (&residues)[Count][words],
                                      double (&integers)[Count]) const {
    auto const add_products = [&](std::uint32_t const(&by)[Planes / 2], int at, std::int32_t sum) {
      for (int word = 0; word < words; ++word)
        sum = ptx::add_digit_products(by[2 * word], by[2 * word + 1], residues[at][word], sum);
      return sum;
    };
    std::int32_t multiple[Count];
    for (int at = 0; at < Count; ++at)
      multiple[at] = add_products(weights_over_p, at, 1 << (digit_bits - 1)) >> digit_bits;

    std::int32_t carry[Count] = {};
    std::uint64_t halves[Count][2] = {};
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int digit = 0; digit < digits; ++digit)
      for (int at = 0; at < Count; ++at) {
        std::int32_t const sum =
            add_products(weights[digit], at, carry[at] - multiple[at] * p[digit]);
        halves[at][digit / 4] |= std::uint64_t{static_cast<std::uint16_t>(sum)}
                                 << digit_bits * (digit % 4);
        carry[at] = sum >> digit_bits;
      }
    // With a signed lower half, the two halves cannot cancel.
    for (int at = 0; at < Count; ++at) {
      auto const low = static_cast<std::int64_t>(halves[at][0]);
      auto const high = static_cast<std::int64_t>(halves[at][1] + (low < 0 ? 1 : 0));
      integers[at] = static_cast<double>(high) * 0x1p64 + static_cast<double>(low);
    }
  }
};

/// The moduli for doubles or for complex doubles. Each level of precision takes one more of them.
template <class T>
class Moduli {
  static constexpr int most = 16;

public:
  static constexpr int parts = Parts<T>::count;
  static constexpr int fewest = is_complex<T> ? 15 : 14; // which have 110 bits or more
  static constexpr int levels = most - fewest + 1;
  static constexpr int most_planes = parts * most;

  TILEMUL_HOST_DEVICE static constexpr int planes(int level) { return parts * (fewest + level); }

  /// A Reconstructor finds its multiple of P only to within 1/32, so this stays below 15/32 of P.
  static constexpr double largest_sum(int level) {
    return 0.45 * static_cast<double>(product(level));
  }

  struct Tables {
    Reducer<parts> reducers[most_planes];
    Reconstructor<most_planes> reconstructors[levels][parts];
  };

  static constexpr Tables tables() {
    Tables all{};
    for (int plane = 0; plane < most_planes; ++plane)
      all.reducers[plane] = reducer(plane);
    for (int level = 0; level < levels; ++level)
      for (int part = 0; part < parts; ++part)
        all.reconstructors[level][part] = reconstructor(level, part);
    return all;
  }

private:
  static constexpr int modulus(int plane) {
    constexpr std::array<int, most> real{256, 255, 253, 251, 247, 241, 239, 233,
                                         229, 227, 223, 217, 211, 199, 197, 193};
    constexpr std::array<int, most> complex{241, 233, 229, 221, 205, 197, 193, 181,
                                            173, 157, 149, 137, 113, 109, 101, 97};
    return (is_complex<T> ? complex : real)[plane / parts];
  }

  static constexpr Wide product(int level) {
    Wide all = 1;
    for (int plane = 0; plane < planes(level); plane += parts)
      all *= modulus(plane);
    return all;
  }

  /// The residue of 1 for part 0, and of i for part 1.
  static constexpr int unit(int plane, int part) {
    int const p = modulus(plane);
    int root = 1;
    while (part == 1 && root * root % p != p - 1)
      ++root;
    return part == 1 && plane % 2 == 1 ? p - root : root;
  }

  static constexpr Reducer<parts> reducer(int plane) {
    using Result = Reducer<parts>;
    auto const p = static_cast<std::uint32_t>(modulus(plane));
    Result result{{}, p - Result::sum_bias % p, 0, p, 1.0F / static_cast<float>(p)};
    for (int part = 0; part < parts; ++part) {
      auto weight = static_cast<std::uint32_t>(unit(plane, part));
      result.minus_value_bias += p - Result::value_bias % p * weight % p;
      for (int byte = 0; byte < 8; ++byte, weight = weight * 256 % p)
        result.weights[part][byte / 4] |= weight << 8 * (byte % 4);
    }
    return result;
  }

  static constexpr Reconstructor<most_planes> reconstructor(int level, int part) {
    using Result = Reconstructor<most_planes>;
    constexpr int base = 1 << Result::digit_bits;
    auto const take_digit = [](Wide &rest) {
      auto const digit = static_cast<std::int16_t>(rest);
      rest = (rest - static_cast<Wide>(digit)) / base;
      return digit;
    };
    Result result{};
    Wide rest = product(level);
    for (std::int32_t &digit : result.p)
      digit = take_digit(rest);
    for (int plane = 0; plane < planes(level); ++plane) {
      // The weight is a multiple of all other moduli. Modulo its own, it undoes the unit, and it
      // averages a complex value's two planes.
      int const p = modulus(plane);
      Wide const others = product(level) / p;
      int const divisor = static_cast<int>(others % p) * unit(plane, part) * parts;
      int factor = 1;
      while (factor * divisor % p != 1)
        ++factor;
      factor -= factor > p / 2 ? p : 0;

      auto const put = [plane](std::uint32_t(&pairs)[most_planes / 2], int digit) {
        pairs[plane / 2] |= std::uint32_t{static_cast<std::uint16_t>(digit)}
                            << Result::digit_bits * (plane % 2);
      };
      put(result.weights_over_p, (factor * base + (factor < 0 ? -p : p) / 2) / p);
      rest = others * static_cast<Wide>(factor);
      for (auto &digits : result.weights)
        put(digits, take_digit(rest));
    }
    return result;
  }
};

} // namespace tilemul::detail::cuda
