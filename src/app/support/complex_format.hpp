#pragma once

// Lets messages show a complex number, as Python does: 1.5-2j.

#include <tilemul/core/complex.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <string>

template <class Real>
struct fmt::formatter<tilemul::detail::Complex<Real>> {
  constexpr auto parse(format_parse_context &context) { return context.begin(); }

  auto format(tilemul::detail::Complex<Real> x, format_context &context) const {
    // Not format_to: recent Clang and GCC mangle its name differently, so it would not link with
    // a libfmt 9 that GCC built.
    std::string const text = fmt::format("{}{:+}j", x.re, x.im);
    return std::copy(text.begin(), text.end(), context.out());
  }
};
