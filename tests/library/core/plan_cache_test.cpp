#include <tilemul/core/plan_cache.hpp>
#include <tilemul/thin/streaming/planner.hpp>

#include <gtest/gtest.h>

namespace tilemul::detail {
namespace {

TEST(PlanCache, PlansOnceUntilNewerKeysHaveDisplacedTheEntry) {
  PlanCache<int, int> cache;
  constexpr int capacity = PlanCache<int, int>::capacity;
  int plans = 0;
  auto const get = [&](int key) {
    return cache.get(key, [&] {
      ++plans;
      return -key;
    });
  };
  for (int call = 0; call < 3 * capacity; ++call)
    EXPECT_EQ(get(call % capacity), -(call % capacity));
  EXPECT_EQ(plans, capacity);
  EXPECT_EQ(get(capacity), -capacity);
  EXPECT_EQ(get(0), 0);
  EXPECT_EQ(plans, capacity + 2);
}

TEST(PlanCache, TellsLayoutsAndLimitsApartButNotAddresses) {
  float const entry = 0;
  Problem<float> const problem{
      1, {nullptr, 9, 5, 5, 1}, {nullptr, 5, 9, 9, 1}, 0, {nullptr, 9, 9, 9, 1}};
  auto const has_same_key = [&](auto const &change, std::size_t max_workspace = 0) {
    Problem<float> other = problem;
    change(other);
    return streaming::request_for(problem, 0) == streaming::request_for(other, max_workspace);
  };
  EXPECT_TRUE(has_same_key([&](auto &other) { other.a.data = &entry; }));
  EXPECT_FALSE(has_same_key([](auto & /*other*/) {}, 1));
  EXPECT_FALSE(has_same_key([](auto &other) { ++other.a.row_stride; }));
  EXPECT_FALSE(has_same_key([](auto &other) { ++other.b.row_stride; }));
  EXPECT_FALSE(has_same_key([](auto &other) { ++other.c.row_stride; }));
  EXPECT_FALSE(has_same_key([](auto &other) { ++other.batch.count; }));
  EXPECT_FALSE(has_same_key([](auto &other) { other.coverage.fill = Fill::lower; }));
}

} // namespace
} // namespace tilemul::detail
