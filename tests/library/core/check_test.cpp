#include <tilemul/core/check.hpp>

#include <gmock/gmock.h>

#include <stdexcept>

namespace tilemul::detail {
namespace {

template <class Action>
void expect_refusal(Action const &action, char const *message) {
  EXPECT_THAT(action, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message)));
}

Footprint dense(Index first, Index rows, Index cols) { return {first, rows, cols, cols, 1}; }

TEST(Check, ShapesAreNamed) {
  expect_refusal([] { check_operands(dense(0, 3, 4), dense(100, 5, 6), dense(200, 3, 6), false); },
                 "op(A) is 3x4 and op(B) is 5x6: the inner dimensions differ");
  expect_refusal([] { check_operands(dense(0, 3, 4), dense(100, 4, 6), dense(200, 6, 3), false); },
                 "C must be 3x6, not 6x3");
}

TEST(Check, OverlapIsNamed) {
  expect_refusal([] { check_operands(dense(0, 3, 3), dense(100, 3, 3), dense(8, 3, 3), false); },
                 "overlaps op(A)");
  expect_refusal([] { check_operands(dense(0, 3, 3), dense(100, 3, 3), dense(92, 3, 3), false); },
                 "overlaps op(B)");
  expect_refusal(
      [] {
        check_operands(dense(0, 3, 3), dense(0, 3, 3), {50, 3, 3, 2, 1}, false);
      },
      "overlaps itself");
}

TEST(Check, ModesAreThoseOfBlas) {
  for (char const *mode : {"N", "n", "No transpose"})
    EXPECT_FALSE(is_transpose(mode));
  for (char const *mode : {"T", "t", "C", "c"})
    EXPECT_TRUE(is_transpose(mode));
  expect_refusal([] { is_transpose("X"); }, R"(not "X")");
  expect_refusal([] { is_transpose(""); }, R"(not "")");
  expect_refusal([] { is_transpose(nullptr); }, "null");
}

TEST(Check, OptionsAreNamed) {
  expect_refusal([] { check_options({Kernel::tuned, Fill::lower}, false); }, "is for aat");
  expect_refusal([] { check_options({Kernel::tiled, Fill::full, -4}, false); }, "not -4");
  expect_refusal([] { check_options({Kernel::blocked, Fill::full, 0, 4, 0}, false); }, "not 4x0");
  expect_refusal([] { check_options({static_cast<Kernel>(9)}, false); }, "kernel number 9");
}

} // namespace
} // namespace tilemul::detail
