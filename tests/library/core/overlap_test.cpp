#include <tilemul/core/overlap.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace tilemul::detail {
namespace {

std::set<Index> bytes(Footprint const &x) {
  std::set<Index> all;
  for (Index b = 0; b < x.matrices; ++b)
    for (Index i = 0; i < x.rows; ++i)
      for (Index j = 0; j < x.cols; ++j)
        for (Index byte = 0; byte < x.entry_bytes; ++byte)
          all.insert(x.first + b * x.matrix_stride + i * x.row_stride + j * x.col_stride + byte);
  return all;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(5);
  auto const below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  auto const any = [&] {
    Index const size = Index{1} << below(3);
    return Footprint{below(80),
                     size,
                     below(6),
                     below(6),
                     size * below(14),
                     size * below(14),
                     below(2) == 0 ? 1 : below(4),
                     size * below(30)};
  };
  for (int trial = 0; trial < 20000; ++trial) {
    Footprint const x = any();
    Footprint const y = any();
    std::set<Index> const xs = bytes(x);
    std::set<Index> const ys = bytes(y);
    bool const shared = std::any_of(xs.begin(), xs.end(), [&](Index e) { return ys.count(e); });
    ASSERT_EQ(overlap(x, y), shared) << "trial " << trial;
    ASSERT_EQ(overlaps_itself(x),
              static_cast<Index>(xs.size()) < x.matrices * x.rows * x.cols * x.entry_bytes)
        << "trial " << trial;
  }
}

TEST(Overlap, TellsApartBlocksOfAHugeMatrix) {
  constexpr Index n = 1'000'000;
  Footprint const left{0, 1, n, n / 2, n, 1};
  EXPECT_FALSE(overlap(left, {n / 2, 1, n, n / 2, n, 1}));
  EXPECT_TRUE(overlap(left, {n / 2 - 1, 1, n, n / 2, n, 1}));
  EXPECT_FALSE(overlap({0, 8, n, n / 2, 8 * n, 16}, {8, 8, n, n / 2, 8 * n, 16}));
}

} // namespace
} // namespace tilemul::detail
