#include <app/study/sampling.hpp>
#include <app/support/stopwatch.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <thread>
#include <utility>

namespace tilemul::app {
namespace {

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

TEST(Sampling, TakesTheMedianAndIgnoresAnOutlier) {
  Timing const timing = summarize({11, 1000, 9, 10, 8});
  EXPECT_EQ(timing.median, 10);
  EXPECT_EQ(timing.least, 8);
  EXPECT_EQ(timing.spread, 0.2);
  EXPECT_EQ(summarize({2, 4}).median, 3);
  EXPECT_EQ(summarize({2}).spread, 0);
}

TEST(Sampling, MeasuresWallTimeNotProcessorTime) {
  EXPECT_GE(sample({1, {}, 0}, 0, [] { sleep_for(0.02); }).at(0), 0.02);
}

TEST(Sampling, RepeatAloneIsExactAndMinTimeAddsCalls) {
  Sampling const five{5, {}, 30};
  EXPECT_EQ(sample(five, least_time(five), [] {}).size(), 5);
  Sampling const both{5, 0.3, 30};
  EXPECT_GT(sample(both, least_time(both), [] {}).size(), 5);
  EXPECT_EQ(sample({}, 0, [] {}).size(), 3);
}

TEST(Sampling, TheCaseLimitEndsMinTime) {
  EXPECT_LE(sample({{}, 1e6, 0.05}, 1e6, [] { sleep_for(0.01); }).size(), 5);
}

TEST(Sampling, AMinTimeThatFitsTheCaseLimitIsServedInFull) {
  Stopwatch const watch;
  sample({{}, 0.1, 0.1}, 0.1, [] { sleep_for(0.04); });
  EXPECT_GE(watch.seconds(), 0.1);
}

TEST(Prediction, CondemnsAHugeProductFromASmallPart) {
  Index largest = 0;
  double const seconds =
      predict_call({100'000, 100'000, 100}, 1, {}, [&](Shape const &part, Index /*count*/) {
        largest = std::max(largest, part.m);
        sleep_for(part.operations() / 1e9);
      });
  EXPECT_GE(seconds, 2000);
  EXPECT_LE(largest, 4096);
}

TEST(Prediction, WaitsUntilAPartKeepsEveryThreadBusy) {
  // 64 threads, each with a tile of 32 × 32: the whole takes 16 rounds, not 1024.
  double const seconds =
      predict_call({1024, 1024, 1024}, 1, {}, [](Shape const &part, Index /*count*/) {
        sleep_for(0.06 * detail::ceil_div(part.m / 32 * part.n / 32, 64));
      });
  EXPECT_LT(seconds, 20);
}

TEST(Prediction, WaitsUntilEnoughMatricesOfABatchKeepEveryThreadBusy) {
  // 16 threads, each with a matrix: the whole takes 100 rounds, not 1600.
  Index most = 0;
  double const seconds =
      predict_call({2, 2, 2}, 1600, {}, [&](Shape const & /*part*/, Index count) {
        most = std::max(most, count);
        sleep_for(0.05 * detail::ceil_div(count, 16));
      });
  EXPECT_TRUE(seconds >= 5 && seconds < 20) << seconds;
  EXPECT_LT(most, 1600);
}

TEST(Prediction, DoesNotMistakeOverheadForWork) {
  bool is_first = true;
  double const seconds =
      predict_call({8192, 8192, 8192}, 1, {}, [&](Shape const & /*part*/, Index /*count*/) {
        sleep_for(std::exchange(is_first, false) ? 0.1 : 0.001);
      });
  EXPECT_LT(seconds, long_call_seconds);
}

} // namespace
} // namespace tilemul::app
