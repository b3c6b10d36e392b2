#pragma once

// What a product is compared with, entry by entry. docs/validation.md explains the limit.

#include <app/compute/norm.hpp>
#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/core/signatures.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace tilemul::app {

using detail::Index;
using detail::MatrixRef;
using detail::ReferenceOf;

/// The error allowed in an entry, as weights on (|A||B|)ij and on |Cij|.
struct Limit {
  double per_magnitude = 0;
  double per_value = 0;
  /// A further weight on |Cij|, for a sum that grows: one whose terms hardly cancel.
  double per_growth = 0;
  double absolute = 0;
  /// The diagonal of A·Aᵀ errs as a sum that grows, even where beta·C then cancels it.
  bool diagonal_grows = false;

  TILEMUL_HOST_DEVICE double operator()(double magnitude, double value,
                                        bool on_diagonal = false) const {
    double const size = diagonal_grows && on_diagonal ? magnitude : std::fabs(value);
    double const weight = per_value + (2 * size > magnitude ? per_growth : 0);
    return per_magnitude * magnitude + weight * size + absolute;
  }
};

/// Integers must be equal. A limit between 0 and 1 demands that, and keeps the error ratio finite.
inline constexpr double integer_limit = 0.5;

/// How far a value is from the expected one: infinitely, if either is NaN.
template <class T, class Expected>
TILEMUL_HOST_DEVICE double distance(T value, Expected expected) {
  if constexpr (std::is_integral_v<T>) {
    return std::fabs(double(std::int32_t(value)) - double(std::int32_t(expected)));
  } else {
    double const difference = static_cast<double>(one_norm(Expected(value) - expected));
    return difference >= 0 ? difference : HUGE_VAL;
  }
}

/// `product` and `magnitude` are those of the first matrix. In a batch, the rows of the next
/// follow theirs.
template <class T>
struct Expectation {
  MatrixRef<ReferenceOf<T> const> product;
  MatrixRef<double const> magnitude; // |alpha|·|A||B| + |beta|·|C|; integers have none
  Limit limit;

  TILEMUL_HOST_DEVICE double error(T value, Index matrix, Index i, Index j) const {
    return distance(value, product(row_of(matrix, i), j));
  }

  /// The error over its limit: at most 1 passes.
  TILEMUL_HOST_DEVICE double ratio(T value, Index matrix, Index i, Index j) const {
    double const found = error(value, matrix, i, j);
    if constexpr (std::is_integral_v<T>) {
      return found / integer_limit;
    } else {
      if (found == 0) // the limit is 0 too if alpha and beta are
        return 0;
      Index const row = row_of(matrix, i);
      double const quotient = found / limit(magnitude(row, j), one_norm(product(row, j)), i == j);
      return quotient >= 0 ? quotient : HUGE_VAL;
    }
  }

  /// A value that fails the check of entry (i, j), so that an entry that is never written shows.
  TILEMUL_HOST_DEVICE T poison([[maybe_unused]] Index matrix, [[maybe_unused]] Index i,
                               [[maybe_unused]] Index j) const {
    if constexpr (std::is_integral_v<T>)
      return ~product(row_of(matrix, i), j);
    else
      return static_cast<RealOf<T>>(NAN);
  }

  TILEMUL_HOST_DEVICE Index row_of(Index matrix, Index i) const {
    return matrix * product.rows + i;
  }
};

/// The largest errors of a product, and the entry with the largest ratio.
struct Deviation {
  double max_abs_error = 0;
  double error_ratio = 0;
  Index row = 0;
  Index col = 0;
  Index matrix = 0;
};

} // namespace tilemul::app
