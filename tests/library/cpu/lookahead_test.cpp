#include <tilemul/cpu/lookahead.hpp>

#include <gtest/gtest.h>

#include <set>

namespace tilemul::detail::cpu {
namespace {

class Trickles : public testing::Test {
protected:
  static constexpr Index line = cache_line_bytes / sizeof(float);

  MatrixRef<float> matrix(Index rows, Index cols, Index row_stride) {
    return {memory_, rows, cols, row_stride, 1};
  }

  void expect_all_lines_and_no_other(MatrixRef<float> const &wished, Index tiles, Index depth) {
    Wishes wishes;
    wishes.add(wished);
    Lookahead const *const lookahead = wishes.trickle_over(tiles, depth);
    ASSERT_NE(lookahead, nullptr);
    auto const [first, per_tile, per_step] = lookahead->trickles[0];
    Index const start = first - reinterpret_cast<char const *>(memory_);
    std::set<Index> fetched;
    for (Index tile = 0; tile < tiles; ++tile)
      for (Index step = 0; step < depth; ++step)
        fetched.insert((start + tile * per_tile + step * per_step) / cache_line_bytes);
    std::set<Index> lines;
    for (Index i = 0; i < wished.rows; ++i)
      for (Index j = 0; j < wished.cols; ++j)
        lines.insert((i * wished.row_stride + j) / line);
    EXPECT_EQ(fetched, lines);
  }

private:
  alignas(cache_line_bytes) float memory_[32 * 256] = {};
};

TEST_F(Trickles, GoAlongAContiguousBand) {
  expect_all_lines_and_no_other(matrix(192, 32, 32), 24, 32);
}

TEST_F(Trickles, GoAcrossTheRowsOfAPiece) {
  expect_all_lines_and_no_other(matrix(32, 96, 256), 8, 32);
}

TEST_F(Trickles, LeaveTooFewOrTooManyLinesToLaps) {
  Wishes wishes;
  wishes.add(matrix(192, 32, 32));
  EXPECT_EQ(wishes.trickle_over(2, 32), nullptr);
  EXPECT_EQ(wishes.trickle_over(2000, 32), nullptr);
}

} // namespace
} // namespace tilemul::detail::cpu
