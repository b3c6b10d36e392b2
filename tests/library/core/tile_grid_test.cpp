#include <tilemul/core/tile_grid.hpp>

#include <gtest/gtest.h>

#include <set>

namespace tilemul::detail {
namespace {

void expect_each_tile_once(Index rows, Index cols, bool triangle) {
  constexpr int edge = 3;
  TileGrid const grid(rows * edge - 1, cols * edge - 2, edge, triangle);
  std::set<std::pair<Index, Index>> wanted;
  for (Index row = 0; row < rows; ++row)
    for (Index col = 0; col < (triangle ? row + 1 : cols); ++col)
      wanted.emplace(row * edge, col * edge);
  for (Index tile = 0; tile < grid.count(); ++tile)
    ASSERT_EQ(wanted.erase({grid[tile].row, grid[tile].col}), 1U) << rows << "x" << cols;
  EXPECT_TRUE(wanted.empty());
}

TEST(TileGrid, CoversARectangle) {
  for (Index rows = 1; rows <= 20; ++rows)
    for (Index cols = 1; cols <= 20; ++cols)
      expect_each_tile_once(rows, cols, false);
}

TEST(TileGrid, CoversATriangle) {
  for (Index rows = 1; rows <= 40; ++rows)
    expect_each_tile_once(rows, rows, true);
}

TEST(TileGrid, EndsInTheCornerOfAHugeTriangle) {
  constexpr Index n = 65000;
  TileGrid const grid(n, n, 1, true);
  EXPECT_EQ(grid[grid.count() - 1].row, n - 1);
  EXPECT_EQ(grid[grid.count() - 1].col, n - 1);
}

TEST(TileGrid, FindsBothEndsOfEveryBandOfAHugeTriangle) {
  constexpr Index n = 65535;
  TileGrid const grid(n, n, 1, true);
  for (Index band = 8; band < n; band += 8) {
    Index const first = band * (band + 1) / 2;
    ASSERT_EQ(std::pair(grid[first].row, grid[first].col), std::pair(band, Index{0}));
    ASSERT_EQ(std::pair(grid[first - 1].row, grid[first - 1].col), std::pair(band - 1, band - 1));
  }
}

TEST(TileGrid, CountsMoreTilesThanALaunchTakes) {
  TileGrid const grid(Index{1} << 33, 3, 1, false);
  EXPECT_EQ(grid.count(), Index{3} << 33);
  EXPECT_THROW(league_size(grid), std::invalid_argument);
}

} // namespace
} // namespace tilemul::detail
