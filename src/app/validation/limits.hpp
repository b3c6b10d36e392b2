#pragma once

// The error that an entry of a product may have. docs/validation.md derives both limits.

#include <app/compute/expectation.hpp>

#include <algorithm>
#include <limits>

namespace tilemul::app {

/// The unit roundoff of T, as a comparison with a reference of type Reference sees it: doubled if
/// the reference is no wider, and so errs as much as what it judges. It is 0 for integers.
template <class T, class Reference = ReferenceOf<T>>
inline constexpr double
    compared_roundoff = detail::SignatureOf<T>::roundoff *(std::is_same_v<T, Reference> ? 2 : 1);

/// For sums of k products of random data, whose rounding errors mostly cancel.
template <class T, class Reference = ReferenceOf<T>>
Limit random_data_limit(Index k) {
  double const u = compared_roundoff<T, Reference>;
  return {16 * u, 4 * std::sqrt(static_cast<double>(k)) * u};
}

/// The textbook bound, which holds for any data and any order of summation.
template <class T>
Limit worst_case_limit(Index roundings, double alpha = 1) {
  double const underflow = std::numeric_limits<T>::denorm_min() * std::max(1.0, std::fabs(alpha));
  return {roundings * compared_roundoff<T>, 0, roundings * underflow};
}

} // namespace tilemul::app
