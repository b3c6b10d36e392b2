#pragma once

// Lets messages show a half, and a complex number as Python does: 1.5-2j.
// Neither uses format_to: recent Clang and GCC mangle its name differently, so it would not link
// with a libfmt 9 that GCC built.

#include <tilemul/core/complex.hpp>
#include <tilemul/half.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <string>

template <class Real>
struct fmt::formatter<tilemul::detail::Complex<Real>> {
  constexpr auto parse(format_parse_context &context) { return context.begin(); }

  auto format(tilemul::detail::Complex<Real> x, format_context &context) const {
    std::string const text = fmt::format("{}{:+}j", x.re, x.im);
    return std::copy(text.begin(), text.end(), context.out());
  }
};

template <>
struct fmt::formatter<tilemul::half> {
  static constexpr auto parse(format_parse_context &context) { return context.begin(); }

  static auto format(tilemul::half x, format_context &context) {
    std::string const text = fmt::format("{}", static_cast<float>(x));
    return std::copy(text.begin(), text.end(), context.out());
  }
};
