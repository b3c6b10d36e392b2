// Turns, and what becomes of a disturbed measurement.

#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

std::string logged(std::string const &settings = "") {
  return "export KOKKOS_PROFILE_LIBRARY='" + (build_tree() / "lib/libproduct_log.so").string() +
         "' " + settings;
}

std::string const one_problem = "--op gemm --size 24 --backend serial ";

TEST(Trust, RivalsAreTimedInTurns) {
  Compared const result = compare(one_problem + "--kernel naive,tiled --repeat 8", logged());
  std::string order;
  for (std::string const &line : lines_of(result.err)) {
    char const kernel = line.find("naive") != std::string::npos ? 'n' : 't';
    if (line.rfind("product ", 0) == 0 && (order.empty() || order.back() != kernel))
      order += kernel;
  }
  EXPECT_EQ(order, "ntntntnt");
  for (CaseRecord const &record : result.run.cases)
    EXPECT_EQ(record.repeats, 8);
}

TEST(Trust, WhatStaysNoisyIsMarkedAndWinsNothing) {
  Compared const result =
      compare(one_problem + "--kernel naive,tiled --repeat 8", logged("SLOW_PRODUCTS=1000000"));
  EXPECT_EQ(result.last_line, "RESULT PASS ok=2 wrong=0 error=0 skipped=0");
  ASSERT_EQ(result.run.cases.size(), 2);
  for (CaseRecord const &record : result.run.cases) {
    EXPECT_TRUE(record.is_noisy());
    EXPECT_EQ(record.attempts, 3);
    EXPECT_EQ(record.repeats, 8);
  }
  EXPECT_THAT(result.out, ContainsRegex("serial +naive .* ~.*ok, noisy"));
  EXPECT_THAT(result.out, HasSubstr("noisy: serial tiled: "));
  EXPECT_THAT(result.out, HasSubstr("none: too noisy"));
  EXPECT_THAT(result.out, ContainsRegex("BEST .* noisy=true\n"));
}

TEST(Trust, APassingDisturbanceIsMeasuredAgain) {
  // The disturbance covers the prediction, the warm-up and most of the first attempt.
  Compared const result =
      compare(one_problem + "--kernel naive --repeat 20", logged("SLOW_PRODUCTS=24"));
  EXPECT_GT(result.run.cases.at(0).attempts, 1);
  EXPECT_EQ(result.run.cases.at(0).repeats, 20);
}

TEST(Trust, AttemptsStayWithinTheCaseLimit) {
  Compared const result = compare(one_problem + "--kernel naive --repeat 20 --case-limit 0.5",
                                  logged("SLOW_PRODUCTS=1000000"));
  EXPECT_TRUE(result.run.cases.at(0).is_noisy());
  EXPECT_EQ(result.run.cases.at(0).attempts, 1);
}

} // namespace
} // namespace tilemul::test
