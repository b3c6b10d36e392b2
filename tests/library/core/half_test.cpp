#include <tilemul/half.hpp>

#include <gtest/gtest.h>

#include <cmath>

namespace tilemul::detail {
namespace {

template <class T>
class SixteenBits : public testing::Test {
protected:
  static constexpr int mantissa_bits = std::is_same_v<T, half> ? 10 : 7;
  static constexpr int bias = std::is_same_v<T, half> ? 15 : 127;
  static constexpr int infinity = (2 * bias + 1) << mantissa_bits;

  /// By the definition of the format, continued to the bits of infinity.
  static double value_of(int bits) {
    int const exponent = bits >> mantissa_bits;
    int const mantissa = bits % (1 << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
    return std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits);
  }

  static int bits_of(float value) { return bit_cast<std::uint16_t>(T(value)); }
  static float from_bits(int bits) { return bit_cast<T>(static_cast<std::uint16_t>(bits)); }
};

using Types = testing::Types<half, bfloat16>;
TYPED_TEST_SUITE(SixteenBits, Types, );

TYPED_TEST(SixteenBits, EveryValueConvertsExactlyBothWays) {
  for (int bits = 0; bits < this->infinity; ++bits) {
    ASSERT_EQ(this->from_bits(bits), this->value_of(bits));
    ASSERT_EQ(this->from_bits(bits | 0x8000), -this->value_of(bits));
    ASSERT_EQ(this->bits_of(-this->from_bits(bits)), bits | 0x8000);
  }
}

TYPED_TEST(SixteenBits, FloatsRoundToNearestAndTiesToEven) {
  for (int bits = 0; bits < this->infinity; ++bits) {
    auto const tie = static_cast<float>((this->value_of(bits) + this->value_of(bits + 1)) / 2);
    ASSERT_EQ(this->bits_of(tie), bits + bits % 2);
    ASSERT_EQ(this->bits_of(std::nextafter(tie, 0.0F)), bits);
    ASSERT_EQ(this->bits_of(std::nextafter(tie, INFINITY)), bits + 1);
  }
}

TYPED_TEST(SixteenBits, InfAndNanStayWhatTheyAre) {
  EXPECT_EQ(this->from_bits(this->infinity), INFINITY);
  EXPECT_EQ(float(TypeParam(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(this->from_bits(this->infinity + 1)));
  for (std::uint32_t const nan : {0x7F80'0001U, 0x7FC0'0000U, 0xFFFF'FFFFU})
    EXPECT_TRUE(std::isnan(float(TypeParam(bit_cast<float>(nan)))));
}

} // namespace
} // namespace tilemul::detail
