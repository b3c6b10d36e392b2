#pragma once

#include <app/compute/norm.hpp>
#include <tilemul/core/index.hpp>

#include <cstdint>
#include <type_traits>

namespace tilemul::app {

using detail::Index;

/// The finaliser of SplitMix64: every bit of the input reaches every bit of the result.
TILEMUL_HOST_DEVICE constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// A matrix as a function of (i, j), so that every backend and layout sees the
/// same entries, and any entry can be computed on its own. Each matrix of a batch is different.
struct Generator {
  std::uint64_t key = 0;
  int digits = 0;   // the binary digits of an entry; 0 for all that an integer has
  int constant = 0; // if not 0, the value of every entry
  bool complex = false;
  bool magnitude = false; // the entries' 1-norms in their place
  bool symmetric = false;
  bool hermitian = false; // if symmetric and complex
  bool conjugate = false;
  Index first_row = 0;
  Index first_col = 0;

  /// The part of the matrix from (i, j) on.
  Generator from(Index i, Index j) const {
    Generator part = *this;
    part.first_row += i;
    part.first_col += j;
    return part;
  }

  /// The matrix that comes `matrix` places later in the batch.
  TILEMUL_HOST_DEVICE Generator of_matrix(Index matrix) const {
    Generator later = *this;
    later.key += static_cast<std::uint64_t>(matrix) * 0xd1342543de82ef95; // odd, so no key repeats
    return later;
  }

  Generator conjugated_if(bool condition) const {
    Generator other = *this;
    other.conjugate = conjugate != condition;
    return other;
  }

  /// Integers cover the range of their digits, with a sign. Floats, and the parts of complex
  /// numbers, are the odd multiples of 2^-digits in (-1, 1). So a wider T gives the same matrix.
  template <class T>
  TILEMUL_HOST_DEVICE T at(Index i, Index j) const {
    using Real = RealOf<T>;
    if (constant != 0)
      return static_cast<Real>(constant);
    std::uint64_t const row = first_row + i;
    std::uint64_t const col = first_col + j;
    bool const is_mirrored = symmetric && col > row;
    std::uint64_t const bits = scramble(key ^ (is_mirrored ? col << 32 | row : row << 32 | col));
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(digits == 0 ? bits : static_cast<std::int64_t>(bits) >> (64 - digits));
    } else {
      bool const is_real = !complex || (hermitian && row == col);
      Complex<Real> const entry{fraction<Real>(bits), is_real ? 0 : fraction<Real>(scramble(bits))};
      if constexpr (is_complex<T>)
        return conjugate_if(conjugate != (hermitian && is_mirrored), entry);
      else
        return magnitude ? one_norm(entry) : entry.re;
    }
  }

private:
  template <class Real>
  TILEMUL_HOST_DEVICE Real fraction(std::uint64_t bits) const {
    std::int64_t const one = std::int64_t{1} << digits;
    std::int64_t const odd = static_cast<std::int64_t>(bits >> (63 - digits) | 1) - one;
    return static_cast<Real>(odd) / static_cast<Real>(one);
  }
};

} // namespace tilemul::app
