#include <tilemul/cuda/plan/schedule.hpp>

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace tilemul::detail::cuda {
namespace {

void expect_all_of_k_once(Schedule const &schedule, Index tiles) {
  std::map<std::pair<Index, Index>, Index> next_step;
  std::set<Index> slots;
  for (Index index = 0; index < schedule.count(); ++index) {
    WorkItem const item = schedule[index];
    Index &next = next_step[{item.origin.row, item.origin.col}];
    ASSERT_EQ(item.first_step, next);
    ASSERT_GT(item.steps, 0);
    next += item.steps;
    if (item.slot == WorkItem::whole) {
      ASSERT_EQ(item.steps, schedule.steps());
    } else {
      ASSERT_LT(item.slot, schedule.slots());
      ASSERT_TRUE(slots.insert(item.slot).second);
    }
  }
  EXPECT_EQ(static_cast<Index>(next_step.size()), tiles);
  for (auto const &[tile, steps] : next_step)
    EXPECT_EQ(steps, schedule.steps());
}

TEST(Schedule, GivesEveryTileAllOfKOnce) {
  for (Index const k : {1, 16, 17, 100, 1000})
    for (int const splits : {1, 2, 3, 7, 100})
      for (Index const split_tiles : {0, 1, 5, 99}) {
        Plan const plan{"any", 32, 0, 0, splits, split_tiles};
        expect_all_of_k_once(Schedule(plan, 100, 70, k, false, 16), 12);
        expect_all_of_k_once(Schedule(plan, 100, 100, k, true, 16), 10);
      }
}

} // namespace
} // namespace tilemul::detail::cuda
