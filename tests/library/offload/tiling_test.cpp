#include <tilemul/offload/tiling.hpp>

#include <gtest/gtest.h>

#include <array>

namespace tilemul::detail::offload {
namespace {

constexpr std::size_t plenty = std::size_t{64} << 30;
constexpr Dimensions large{8192, 8192, 8192, false, 8};
constexpr double large_matrix_bytes = 8192.0 * 8192 * 8;

TEST(Tiling, FitsEveryBudgetForEveryShape) {
  constexpr std::array<Dimensions, 7> all_dims{{{1, 1, 1, false, 4},
                                                {67, 131, 45, false, 8},
                                                {4095, 4095, 4095, true, 4},
                                                {64, 64, 1'000'000, true, 8},
                                                {2'000'000, 32, 32, false, 4},
                                                {2, 131072, 3, false, 8},
                                                large}};
  for (Dimensions const &dims : all_dims)
    for (std::size_t budget = 1 << 20; budget <= plenty; budget *= 7) {
      Tiling const tiling = choose_tiling(dims, budget);
      ASSERT_GT(tiling.rows, 0) << dims.m << " in " << budget;
      EXPECT_LE(tile_bytes(dims, tiling), budget) << to_string(tiling);
      EXPECT_TRUE(!dims.symmetric || tiling.rows == tiling.cols) << to_string(tiling);
    }
}

TEST(Tiling, ASmallProductIsOneKernel) {
  EXPECT_EQ(to_string(choose_tiling({100, 90, 80, false, 4}, plenty)),
            "tiles 100x90x80, slots 1+1+1");
}

TEST(Tiling, WithRoomEachInputGoesOnceAndKernelsStartEarly) {
  Tiling const tiling = choose_tiling(large, plenty);
  EXPECT_EQ(uploaded_bytes(large, tiling), 2 * large_matrix_bytes);
  EXPECT_LE((tiling.rows + tiling.cols) * tiling.depth * 8, 2 * large_matrix_bytes / 5)
      << to_string(tiling);
}

TEST(Tiling, AQuarterOfTheDataAtMostDoublesTheUploads) {
  Tiling const tiling = choose_tiling(large, std::size_t(3 * large_matrix_bytes / 4));
  EXPECT_LE(uploaded_bytes(large, tiling), 4 * large_matrix_bytes) << to_string(tiling);
}

TEST(Tiling, WhatIsUsedOnceIsNotHeld) {
  Dimensions const covariance{64, 64, 100'000'000, true, 8};
  EXPECT_LT(tile_bytes(covariance, choose_tiling(covariance, plenty)), 256U << 20);
}

TEST(Tiling, HasNoAnswerForAHopelessBudget) {
  EXPECT_EQ(choose_tiling({10, 10, 10, false, 8}, 100).rows, 0);
  EXPECT_EQ(choose_tiling(large, 4096).rows, 0) << "that would be billions of tasks";
}

} // namespace
} // namespace tilemul::detail::offload
