#pragma once

// Lets messages show a complex number, as Python does: 1.5-2j.

#include <tilemul/core/complex.hpp>

#include <fmt/core.h>

template <class Real>
struct fmt::formatter<tilemul::detail::Complex<Real>> {
  constexpr auto parse(format_parse_context &context) { return context.begin(); }

  auto format(tilemul::detail::Complex<Real> x, format_context &context) const {
    return fmt::format_to(context.out(), "{}{:+}j", x.re, x.im);
  }
};
