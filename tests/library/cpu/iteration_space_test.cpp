#include <tilemul/cpu/iteration_space.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace tilemul::detail::cpu {
namespace {

constexpr Coverage coverages[] = {
    {}, {Structure::symmetric, Fill::lower}, {Structure::symmetric, Fill::upper}};

bool is_computed(Coverage coverage, Index i, Index j) {
  return !coverage.has_symmetry() || (computes_upper(coverage) ? i <= j : i >= j);
}

TEST(IterationSpace, CountsTheComputedEntriesOfAnySubmatrix) {
  for (Coverage const coverage : coverages)
    for (Range const rows : {Range{0, 9}, {3, 5}, {4, 20}, {12, 13}})
      for (Range const cols : {Range{0, 9}, {0, 2}, {4, 7}, {8, 30}}) {
        Index count = 0;
        for (Index i = rows.begin; i < rows.end; ++i)
          for (Index j = cols.begin; j < cols.end; ++j)
            count += is_computed(coverage, i, j);
        EXPECT_EQ(computed_entries(coverage, rows, cols), count);
      }
}

TEST(IterationSpace, EqualChunksAreEqualWorkAndCoverEachEntryOnce) {
  constexpr Index n = 301;
  constexpr Index mr = 4;
  Partition const blocks = Partition::with_max_size(50, {0, n}, 16);
  for (Coverage const coverage : coverages)
    for (Index const workers : {1, 7, 1000}) {
      IterationSpace const iterations(coverage, {0, n}, blocks, mr);
      Partition const chunks = Partition::into(workers, {0, iterations.length()});
      std::vector<int> visits(n * n);
      for (Index worker = 0; worker < workers; ++worker) {
        Index work = 0;
        iterations.for_each_block(chunks[worker], [&](Range rows, Range cols) {
          EXPECT_EQ(rows.begin % mr, 0);
          work += computed_entries(coverage, rows, cols);
          for (Index i = rows.begin; i < rows.end; ++i)
            for (Index j = cols.begin; j < cols.end; ++j)
              visits[i * n + j] += is_computed(coverage, i, j);
        });
        EXPECT_NEAR(work, chunks[worker].size(), 2 * mr * blocks.longest());
      }
      EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), iterations.length());
    }
}

} // namespace
} // namespace tilemul::detail::cpu
