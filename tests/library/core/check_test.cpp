#include <tilemul/core/check.hpp>

#include <gmock/gmock.h>

#include <stdexcept>

namespace tilemul::detail {
namespace {

template <class Action>
void expect_refusal(Action const &action, char const *message) {
  EXPECT_THAT(action, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message)));
}

Footprint dense(Index first, Index rows, Index cols) { return {first, 1, rows, cols, cols, 1}; }

void check_for_gemm(Options const &options) {
  check_options(options, Coverage{}, {ScalarType::f32, "Serial", 0});
}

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
        check_operands(dense(0, 3, 3), dense(0, 3, 3), {50, 1, 3, 3, 2, 1}, false);
      },
      "overlaps itself");
}

TEST(Check, ModesAreThoseOfBlas) {
  for (char const *mode : {"N", "n", "No transpose"})
    EXPECT_EQ(parse_mode(mode), Mode::plain);
  for (char const *mode : {"T", "t"})
    EXPECT_EQ(parse_mode(mode), Mode::transpose);
  for (char const *mode : {"C", "c"})
    EXPECT_EQ(parse_mode(mode), Mode::conjugate_transpose);
  expect_refusal([] { parse_mode("X"); }, R"(not "X")");
  expect_refusal([] { parse_mode(""); }, R"(not "")");
  expect_refusal([] { parse_mode(nullptr); }, "null");
}

TEST(Check, OptionsAreNamed) {
  expect_refusal([] { check_for_gemm({Kernel::tuned, Fill::lower}); }, "is for aat");
  expect_refusal([] { check_for_gemm({Kernel::tiled, Fill::full, -4}); }, "not -4");
  expect_refusal([] { check_for_gemm({Kernel::blocked, Fill::full, 0, 4, 0}); }, "not 4x0");
  expect_refusal([] { check_for_gemm({static_cast<Kernel>(99)}); }, "kernel number 99");
}

} // namespace
} // namespace tilemul::detail
