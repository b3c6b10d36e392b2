#pragma once

// Most tables hold numbers such as 17 or -3.25, whose varying signs and lengths cost a general
// parser more in mispredicted branches than in arithmetic. This reads eight characters at a time.

#include <array>
#include <cstdint>
#include <cstring>

namespace tilemul::app::io {

/// The digits among eight characters, up to the first that is none.
class DigitRun {
public:
  explicit DigitRun(char const *first) {
    std::memcpy(&bytes_, first, sizeof bytes_);
    if constexpr (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
      bytes_ = __builtin_bswap64(bytes_);
    bytes_ ^= each_byte * '0';
    std::uint64_t const above_nine = (bytes_ | (bytes_ + each_byte * 0x76)) & each_byte * 0x80;
    length_ = above_nine == 0 ? 8 : __builtin_ctzll(above_nine) / 8;
  }

  int length() const { return length_; }

  /// For a length from 1 to 8. Neighbours are merged into pairs, fours and an eight.
  std::uint64_t value() const {
    std::uint64_t parts = bytes_ << (64 - 8 * length_);
    parts = (parts * 10 + (parts >> 8)) & 0x00FF00FF00FF00FF;
    parts = (parts * 100 + (parts >> 16)) & 0x0000FFFF0000FFFF;
    return (parts * 10000 + (parts >> 32)) & 0xFFFFFFFF;
  }

private:
  static constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint64_t bytes_ = 0;
  int length_;
};

/// Reads up to seven digits on each side of the decimal mark, and returns the end. Null for any
/// other number. The digits and the power of ten are exact, so the quotient is correctly rounded.
inline char const *scan_short_decimal(char const *at, char const *last, char decimal,
                                      double &value) {
  static constexpr std::array<std::int64_t, 8> powers{1,      10,      100,       1000,
                                                      10'000, 100'000, 1'000'000, 10'000'000};
  static constexpr std::array<double, 2> signs{1, -1};
  constexpr int furthest_look = 1 + 8 + 8;
  if (last - at < furthest_look)
    return nullptr;
  bool const is_negative = *at == '-';
  at += is_negative ? 1 : 0;
  DigitRun const whole(at);
  if (whole.length() % 8 == 0)
    return nullptr;
  at += whole.length();
  auto digits = static_cast<std::int64_t>(whole.value());
  std::int64_t scale = 1;
  if (*at == decimal) {
    DigitRun const fraction(at + 1);
    if (fraction.length() % 8 == 0)
      return nullptr;
    at += 1 + fraction.length();
    scale = powers[fraction.length()];
    digits = digits * scale + static_cast<std::int64_t>(fraction.value());
  }
  if (*at == 'e' || *at == 'E')
    return nullptr;
  value = signs[is_negative ? 1 : 0] * static_cast<double>(digits) / static_cast<double>(scale);
  return at;
}

} // namespace tilemul::app::io
