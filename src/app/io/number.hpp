#pragma once

// Numbers as programs and spreadsheets write them, whatever the locale.

#include <app/io/short_decimal.hpp>

#include <fast_float/fast_float.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace tilemul::app::io {

struct Notation {
  char decimal = '.';
  bool grouped = false; // whether the other of point and comma may separate thousands
};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// Reads a number in C's syntax, correctly rounded. Returns its end, or `first` if there is none.
/// One that overflows comes out as infinity.
inline char const *scan_plain(char const *first, char const *last, char decimal, double &value) {
  if (char const *const end = scan_short_decimal(first, last, decimal, value))
    return end;
  fast_float::parse_options const options(fast_float::chars_format::general, decimal);
  return fast_float::from_chars_advanced(first, last, value, options).ptr;
}

/// All of the text as one number. Beyond C's syntax it takes a leading + or U+2212, groups of
/// thousands, and Fortran's exponents (1.5D+01, 0.15-100). None if it overflows.
std::optional<double> parse_number(std::string_view text, Notation notation = {});

/// Digits, with at most a minus sign before them.
std::optional<std::int64_t> parse_plain_integer(std::string_view text);

} // namespace tilemul::app::io
