#include <tilemul/core/overlap.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace tilemul::detail {
namespace {

std::set<Index> elements(Footprint const &x) {
  std::set<Index> all;
  for (Index i = 0; i < x.rows; ++i)
    for (Index j = 0; j < x.cols; ++j)
      all.insert(x.first + i * x.row_stride + j * x.col_stride);
  return all;
}

TEST(Overlap, AgreesWithListingEveryElement) {
  std::mt19937 random(5);
  auto const below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  auto const any = [&] { return Footprint{below(40), below(6), below(6), below(14), below(14)}; };
  for (int trial = 0; trial < 20000; ++trial) {
    Footprint const x = any();
    Footprint const y = any();
    std::set<Index> const xs = elements(x);
    std::set<Index> const ys = elements(y);
    bool const shared = std::any_of(xs.begin(), xs.end(), [&](Index e) { return ys.count(e); });
    ASSERT_EQ(overlap(x, y), shared) << "trial " << trial;
    ASSERT_EQ(overlaps_itself(x), static_cast<Index>(xs.size()) < x.rows * x.cols)
        << "trial " << trial;
  }
}

TEST(Overlap, TellsApartBlocksOfAHugeMatrix) {
  constexpr Index n = 1'000'000;
  Footprint const left{0, n, n / 2, n, 1};
  EXPECT_FALSE(overlap(left, {n / 2, n, n / 2, n, 1}));
  EXPECT_TRUE(overlap(left, {n / 2 - 1, n, n / 2, n, 1}));
  EXPECT_FALSE(overlap({0, n, n / 2, n, 2}, {1, n, n / 2, n, 2}));
}

} // namespace
} // namespace tilemul::detail
