#include <tilemul/cpu/prefetch.hpp>

#include <gtest/gtest.h>

#include <set>

namespace tilemul::detail::cpu {
namespace {

class EveryStepPrefetches : public testing::Test {
protected:
  static constexpr Index line = cache_line_bytes / sizeof(float);

  MatrixRef<float> matrix(Index rows, Index cols, Index row_stride) {
    return {memory_, rows, cols, row_stride, 1};
  }

  void expect_all_lines_and_no_other(MatrixRef<float> const &operand, Index tiles, Index depth) {
    PrefetchPlanner planner;
    planner.add(operand);
    PrefetchPlan const *const prefetch = planner.every_step(tiles, depth);
    ASSERT_NE(prefetch, nullptr);
    auto const [first, per_tile, per_step] = prefetch->strided[0];
    Index const start = first - reinterpret_cast<char const *>(memory_);
    std::set<Index> fetched;
    for (Index tile = 0; tile < tiles; ++tile)
      for (Index step = 0; step < depth; ++step)
        fetched.insert((start + tile * per_tile + step * per_step) / cache_line_bytes);
    std::set<Index> lines;
    for (Index i = 0; i < operand.rows; ++i)
      for (Index j = 0; j < operand.cols; ++j)
        lines.insert((i * operand.row_stride + j) / line);
    EXPECT_EQ(fetched, lines);
  }

private:
  alignas(cache_line_bytes) float memory_[32 * 256] = {};
};

TEST_F(EveryStepPrefetches, GoAlongAContiguousBlockOfA) {
  expect_all_lines_and_no_other(matrix(192, 32, 32), 24, 32);
}

TEST_F(EveryStepPrefetches, GoAcrossTheRowsOfABlockOfB) {
  expect_all_lines_and_no_other(matrix(32, 96, 256), 8, 32);
}

TEST_F(EveryStepPrefetches, LeaveTooFewOrTooManyLinesToBursts) {
  PrefetchPlanner planner;
  planner.add(matrix(192, 32, 32));
  EXPECT_EQ(planner.every_step(2, 32), nullptr);
  EXPECT_EQ(planner.every_step(2000, 32), nullptr);
}

} // namespace
} // namespace tilemul::detail::cpu
