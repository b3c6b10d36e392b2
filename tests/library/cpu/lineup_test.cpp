#include <tilemul/cpu/lineup.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace tilemul::detail::cpu {
namespace {

constexpr Coverage coverages[] = {{}, {true, Fill::lower}, {true, Fill::upper}};

bool is_summed(Coverage coverage, Index i, Index j) {
  return !coverage.symmetric || (sums_upper(coverage) ? i <= j : i >= j);
}

TEST(Lineup, CountsTheSummedEntriesOfAnyBlock) {
  for (Coverage const coverage : coverages)
    for (Range const rows : {Range{0, 9}, {3, 5}, {4, 20}, {12, 13}})
      for (Range const cols : {Range{0, 9}, {0, 2}, {4, 7}, {8, 30}}) {
        Index count = 0;
        for (Index i = rows.begin; i < rows.end; ++i)
          for (Index j = cols.begin; j < cols.end; ++j)
            count += is_summed(coverage, i, j);
        EXPECT_EQ(summed_entries(coverage, rows, cols), count);
      }
}

TEST(Lineup, EqualStretchesAreEqualWorkAndCoverEachEntryOnce) {
  constexpr Index n = 301;
  constexpr Index strip_rows = 4;
  Cut const blocks = Cut::within(50, {0, n}, 16);
  for (Coverage const coverage : coverages)
    for (Index const workers : {1, 7, 1000}) {
      Lineup const lineup(coverage, {0, n}, blocks, strip_rows);
      Cut const stretches = Cut::into(workers, {0, lineup.length()});
      std::vector<int> visits(n * n);
      for (Index worker = 0; worker < workers; ++worker) {
        Index work = 0;
        lineup.for_each_block(stretches[worker], [&](Range rows, Range cols) {
          EXPECT_EQ(rows.begin % strip_rows, 0);
          work += summed_entries(coverage, rows, cols);
          for (Index i = rows.begin; i < rows.end; ++i)
            for (Index j = cols.begin; j < cols.end; ++j)
              visits[i * n + j] += is_summed(coverage, i, j);
        });
        EXPECT_NEAR(work, stretches[worker].size(), 2 * strip_rows * blocks.longest());
      }
      EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), lineup.length());
    }
}

} // namespace
} // namespace tilemul::detail::cpu
