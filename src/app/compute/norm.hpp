#pragma once

// Sizes of real and complex numbers alike.

#include <tilemul/core/complex.hpp>

#include <cmath>

namespace tilemul::app {

using detail::Complex;
using detail::conjugate_if;
using detail::is_complex;
using detail::real_part;
using detail::RealOf;

/// |x|, or |Re x| + |Im x|. In this norm, the bounds for real sums also hold for complex ones
/// with twice as many terms.
template <class T>
TILEMUL_HOST_DEVICE auto one_norm(T x) {
  if constexpr (is_complex<T>)
    return one_norm(x.re) + one_norm(x.im);
  else if constexpr (std::is_integral_v<T>)
    return static_cast<double>(x);
  else
    return std::fabs(x);
}

template <class T>
bool is_finite(T x) {
  if constexpr (is_complex<T>)
    return std::isfinite(x.re) && std::isfinite(x.im);
  else
    return std::isfinite(x);
}

/// The widest type of T's kind. Integers wrap, so they stay as they are.
template <class T>
using Widest =
    std::conditional_t<std::is_integral_v<T>, T,
                       std::conditional_t<is_complex<T>, Complex<long double>, long double>>;

} // namespace tilemul::app
