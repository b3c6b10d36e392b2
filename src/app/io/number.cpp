#include <app/io/number.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace tilemul::app::io {
namespace {

constexpr std::string_view typographic_minus = "\xE2\x88\x92";

/// No-break space, narrow no-break space, thin space, apostrophes, and Latin-1's no-break space.
constexpr std::array<std::string_view, 6> group_marks{
    "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", "'", "\xA0"};

std::optional<double> parse_plain(std::string_view text, char decimal) {
  double value = 0;
  char const *const last = text.data() + text.size();
  if (text.empty() || scan_plain(text.data(), last, decimal, value) != last)
    return std::nullopt;
  if (std::isinf(value) && is_digit(text.back()))
    return std::nullopt;
  return value;
}

/// Rewrites a number in C's syntax.
class Normalizer {
public:
  static constexpr std::size_t longest = 100;

  Normalizer(std::string_view text, Notation notation) : rest_(text), notation_(notation) {}

  std::optional<double> value() {
    sign();
    if (!rest_.empty() && !is_digit(rest_[0]) && rest_[0] != notation_.decimal) { // +Infinity
      if (rest_[0] == '-')
        return std::nullopt;
      copy(rest_.size());
    } else if (!integer_part() || !exponent(fraction()) || !rest_.empty()) {
      return std::nullopt;
    }
    return parse_plain({plain_.data(), size_}, notation_.decimal);
  }

private:
  bool accept(std::string_view token) {
    bool const found = rest_.substr(0, token.size()) == token;
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void copy(std::size_t count) {
    size_ += rest_.copy(plain_.data() + size_, count);
    rest_.remove_prefix(count);
  }

  std::size_t digits() {
    std::size_t const count =
        std::find_if_not(rest_.begin(), rest_.end(), is_digit) - rest_.begin();
    copy(count);
    return count;
  }

  bool sign() {
    if (accept("-") || accept(typographic_minus)) {
      plain_[size_++] = '-';
      return true;
    }
    return accept("+");
  }

  bool group_mark() {
    return (notation_.grouped && accept(notation_.decimal == '.' ? "," : ".")) ||
           std::any_of(group_marks.begin(), group_marks.end(),
                       [&](std::string_view mark) { return accept(mark); });
  }

  bool integer_part() {
    bool const starts_with_zero = !rest_.empty() && rest_[0] == '0';
    std::size_t const leading = digits();
    if (leading == 0 || leading > 3 || starts_with_zero)
      return true;
    while (!rest_.empty() && rest_[0] != notation_.decimal && group_mark())
      if (digits() != 3)
        return false;
    return true;
  }

  bool fraction() {
    if (rest_.empty() || rest_[0] != notation_.decimal)
      return false;
    copy(1);
    return digits() > 0;
  }

  /// Fortran leaves out the letter to make room for a third digit.
  bool exponent(bool follows_fraction) {
    if (rest_.empty())
      return true;
    bool const has_letter = std::string_view("eEdDqQ").find(rest_[0]) != std::string_view::npos;
    rest_.remove_prefix(has_letter ? 1 : 0);
    plain_[size_++] = 'e';
    bool const has_sign = sign();
    bool const starts_with_zero = !rest_.empty() && rest_[0] == '0';
    std::size_t const count = digits();
    return has_letter ? count > 0 : follows_fraction && has_sign && count == 3 && !starts_with_zero;
  }

  std::string_view rest_;
  Notation notation_;
  std::array<char, longest + 1> plain_; // with room for the exponent's letter
  std::size_t size_ = 0;
};

} // namespace

std::optional<double> parse_number(std::string_view text, Notation notation) {
  if (text.empty() || text.back() == ',') // "1, 2" holds no decimal comma
    return std::nullopt;
  if (std::optional<double> const value = parse_plain(text, notation.decimal))
    return value;
  return text.size() <= Normalizer::longest ? Normalizer(text, notation).value() : std::nullopt;
}

std::optional<std::int64_t> parse_plain_integer(std::string_view text) {
  std::int64_t value = 0;
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

} // namespace tilemul::app::io
