#pragma once

#include <app/io/array.hpp>
#include <app/io/lines.hpp>
#include <app/io/number.hpp>

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace tilemul::app::io {

/// Reads the words of one line of a Matrix Market file's body. Throws BadLine.
class MtxLine {
public:
  MtxLine(char const *first, char const *last) : at_(first), last_(last) { skip_blanks(); }

  /// Whether nothing but a comment is left.
  bool is_done() const { return *at_ == '\n' || *at_ == '%'; }

  /// Returns where the next line starts.
  char const *finish() {
    if (*at_ == '\n')
      return at_ + 1;
    if (!is_done())
      fail("the end of the line");
    return at_ + line_at(at_, last_).size() + 1;
  }

  /// From 0, for an index that counts from 1.
  Index index(char const *kind, Index extent) {
    char const *const start = at_;
    auto const index = value<std::int64_t>();
    if (index < 1 || index > extent)
      throw BadLine{start, fmt::format("expected a {} from 1 to {}, not {}", kind, extent, index)};
    return index - 1;
  }

  /// One number, or two for a complex entry.
  template <class T>
  T entry() {
    if constexpr (detail::is_complex<T>)
      return {value<double>(), value<double>()};
    else
      return value<T>();
  }

  template <class T>
  T value() {
    T number{};
    char const *end = at_;
    if constexpr (std::is_integral_v<T>) {
      auto const result = std::from_chars(at_, last_, number);
      end = result.ec == std::errc() ? result.ptr : at_;
    } else {
      end = scan_plain(at_, last_, '.', number);
      end = std::isinf(number) ? at_ : end;
    }
    if (end == at_ || !ends_word(*end)) {
      number = unusual_value<T>();
      end = at_ + word().size();
    }
    at_ = end;
    skip_blanks();
    return number;
  }

private:
  static bool ends_word(char letter) { return letter == '\n' || is_blank(letter); }

  void skip_blanks() {
    while (is_blank(*at_))
      ++at_;
  }

  std::string_view word() const {
    return {at_, static_cast<std::size_t>(std::find_if(at_, last_, ends_word) - at_)};
  }

  template <class T>
  T unusual_value() const {
    std::optional<double> const number = parse_number(word());
    if constexpr (std::is_integral_v<T>) { // such as 1e+06
      if (!number || *number != std::trunc(*number) || std::fabs(*number) >= 0x1p53)
        fail("an integer of at most 64 bits");
    } else if (!number) {
      fail(parse_number(word(), {','}) ? "a decimal point, as Matrix Market has no decimal commas"
                                       : "a number within the range of f64");
    }
    return static_cast<T>(*number);
  }

  [[noreturn]] void fail(char const *expected) const {
    throw BadLine{at_, fmt::format("expected {}, not {}", expected,
                                   *at_ == '\n' ? "the end of the line" : excerpt(word()))};
  }

  char const *at_;
  char const *last_;
};

} // namespace tilemul::app::io
