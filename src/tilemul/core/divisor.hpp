#pragma once

#include <tilemul/core/macros.hpp>

#include <cstdint>

namespace tilemul::detail {

/// Divides by multiplying and shifting, after Granlund and Montgomery, because a GPU has no
/// instruction for it. Both numbers must be below 2³¹, and not negative.
class Divisor {
public:
  Divisor() = default;

  explicit Divisor(int value) : value_(value) {
    while ((std::int64_t{1} << (shift_ - 31)) < value)
      ++shift_;
    multiplier_ = static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value - 1) / value);
  }

  TILEMUL_HOST_DEVICE int value() const { return value_; }

  TILEMUL_HOST_DEVICE friend int operator/(int dividend, Divisor const &divisor) {
    std::uint64_t const wide = static_cast<std::uint32_t>(dividend);
    return static_cast<int>(wide * divisor.multiplier_ >> divisor.shift_);
  }

  TILEMUL_HOST_DEVICE friend int operator%(int dividend, Divisor const &divisor) {
    return dividend - dividend / divisor * divisor.value_;
  }

private:
  int value_ = 1;
  int shift_ = 31;
  std::uint32_t multiplier_ = 1U << 31;
};

} // namespace tilemul::detail
