#pragma once

// The error that an entry of a product may have. docs/validation.md derives each limit.

#include <app/compute/expectation.hpp>

#include <algorithm>
#include <limits>

namespace tilemul::app {

/// The unit roundoff of T, as a comparison with a reference of type Reference sees it: doubled if
/// the reference is no wider, and so errs as much as what it judges. It is 0 for integers.
template <class T, class Reference = ReferenceOf<T>>
inline constexpr double
    compared_roundoff = detail::SignatureOf<T>::roundoff *(std::is_same_v<T, Reference> ? 2 : 1);

/// Each part of a complex sum has two terms for each product.
template <class T>
constexpr double real_terms(Index products) {
  return static_cast<double>(products) * detail::Parts<T>::count;
}

/// For sums of k products of random data. Their rounding errors mostly cancel, except that a
/// large sum of squares loses more of its small terms than it rounds up.
template <class T, class Reference = ReferenceOf<T>>
Limit random_data_limit(Index k) {
  double const u = compared_roundoff<T, Reference>;
  double const terms = real_terms<T>(k);
  return {16 * u, 4 * std::sqrt(terms) * u, std::pow(terms * u, 1.5) / 16};
}

/// The same for 16-bit inputs. Tensor cores truncate their sums, which draws a sum towards 0 at
/// every step, so the errors of neighbouring steps no longer cancel.
inline Limit truncated_sum_limit(Index k) {
  double const u = detail::SignatureOf<float>::roundoff;
  auto const terms = static_cast<double>(k);
  Limit limit = random_data_limit<float>(k);
  limit.per_magnitude += std::sqrt(terms) * u;
  limit.per_value += terms / 2 * u;
  return limit;
}

/// The most that a term of such a sum can lose, in units of a rounding to nearest. It loses up to
/// a last bit, which is two of those, and every fourth term the sum loses another.
inline constexpr double truncation_loss = 2.5;

/// For k terms that all equal one whole number. Sums are exact up to 1/u, and may then round the
/// same way at every step.
template <class T>
Limit constant_data_limit(Index k, double term) {
  double const u = detail::SignatureOf<T>::roundoff;
  double const exact_steps = u > 0 ? std::floor(1 / u / term) : HUGE_VAL;
  return {std::max(0.0, static_cast<double>(k) - exact_steps) * u, 0, 0, integer_limit};
}

/// The textbook bound, which holds for any data and any order of summation.
template <class T>
Limit worst_case_limit(Index roundings, double alpha = 1) {
  double const underflow =
      std::numeric_limits<RealOf<T>>::denorm_min() * std::max(1.0, std::fabs(alpha));
  double const steps = real_terms<T>(roundings);
  return {steps * compared_roundoff<T>, 0, 0, steps * underflow};
}

/// The errors that cannot hide a dropped term: a quarter of an average one. If C has sums that
/// cancel, they would show the fault, so those that grow need only be right to 1%.
/// The terms make up `share` of an entry's magnitude, and beta·C the rest.
inline Limit conclusive_limit(Index k, bool has_cancelling_sums, double share = 1) {
  return {share * 0.25 / static_cast<double>(k), 0, has_cancelling_sums ? share * 0.01 : 0};
}

/// Why a case of generated data passes without having been shown to be right.
inline constexpr char const *hides_a_dropped_term =
    "its error is within the limit, but at this k it is large enough to hide a dropped term";

/// Whether an entry that is within the textbook bound may still be far from right. Below the k
/// from which the bound exceeds a sum of random terms, that is true only of entries near 0.
template <class T>
bool is_too_wide(double limit, double entry, double error, Index k) {
  double const terms = real_terms<T>(k);
  bool const is_long = terms * std::sqrt(terms) * compared_roundoff<T> >= 1;
  return is_long && error > 0 && limit > std::fabs(entry) / 10;
}

inline constexpr char const *too_wide =
    "the limit is too wide to mean much: at this k it lets some "
    "entries be off by more than a tenth";

} // namespace tilemul::app
