#include <tilemul/cuda/plan/paths.hpp>
#include <tilemul/cuda/plan/planner.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace tilemul::detail::cuda {
namespace {

constexpr std::size_t kib = 1024;
constexpr Device h100{90, 132, true, 1.98e9, 3.35e12, 227 * kib};
constexpr Device a100{80, 108, true, 1.41e9, 2.0e12, 163 * kib};
constexpr Device l40{89, 142, false, 2.49e9, 0.86e12, 99 * kib};
constexpr Device v100{70, 80, true, 1.53e9, 0.9e12, 96 * kib};

Request cube(ScalarType scalar, Index n) { return {scalar, n, n, n}; }

Request opted_in(Request request) {
  request.accuracy = Accuracy::bounded;
  return request;
}

std::string_view path_for(Request const &request, Device const &device) {
  return choose_plan(request, device).value_or(Plan{"none"}).path;
}

TEST(Planner, UsesWhatTheDeviceHas) {
  EXPECT_EQ(path_for(cube(ScalarType::f64, 4096), h100), "dmma");
  EXPECT_EQ(path_for(cube(ScalarType::i32, 4096), h100), "limbs");
  EXPECT_EQ(path_for(cube(ScalarType::f64, 4096), a100), "dmma");
  EXPECT_EQ(path_for(cube(ScalarType::i32, 4096), a100), "imma");
  EXPECT_EQ(path_for(cube(ScalarType::i32, 4096), l40), "imma");
  EXPECT_EQ(path_for(cube(ScalarType::f32, 4096), l40), "none");
  for (ScalarType const scalar : {ScalarType::f32, ScalarType::f64, ScalarType::i32})
    EXPECT_EQ(path_for(cube(scalar, 4096), v100), "none");
}

TEST(Planner, GivesNarrowTypesTheirOwnTensorCores) {
  EXPECT_EQ(path_for(cube(ScalarType::f16, 4096), h100), "wgmma16");
  EXPECT_EQ(path_for(cube(ScalarType::i8, 4096), h100), "wgmma8");
  EXPECT_EQ(path_for(cube(ScalarType::bf16, 100), h100), "mma16");
  EXPECT_EQ(path_for(cube(ScalarType::bf16, 4096), a100), "mma16");
  EXPECT_EQ(path_for(cube(ScalarType::i8, 4096), l40), "mma8");
  EXPECT_EQ(path_for(cube(ScalarType::f16, 4096), v100), "none");
}

TEST(Planner, CopiesOnlyTheNarrowOperandsThatCannotBeReadInPlace) {
  auto const path_without_workspace = [](ScalarType type, Major b_major) {
    Request request = cube(type, 4096);
    request.b_major = b_major;
    request.max_workspace = 0;
    return path_for(request, h100);
  };
  EXPECT_EQ(path_without_workspace(ScalarType::f16, Major::mn), "wgmma16");
  EXPECT_EQ(path_without_workspace(ScalarType::f16, Major::none), "none");
  EXPECT_EQ(path_without_workspace(ScalarType::i8, Major::k), "wgmma8");
  EXPECT_EQ(path_without_workspace(ScalarType::i8, Major::mn), "none");
}

TEST(Planner, CopiesShortLinesAndSharedOperandsWithinItsWorkspace) {
  Request request{ScalarType::f16, 2'000'000, 256, 20};
  request.a_major = Major::none;
  EXPECT_NE(path_for(request, h100), "none");

  request = cube(ScalarType::i8, 64);
  request.matrices = 1000;
  request.b_major = Major::mn;
  request.shares_b = true;
  request.max_workspace = 64 * 64;
  EXPECT_EQ(path_for(request, h100), "mma8");
}

TEST(Planner, KnowsWhichOperandsHaveAlignedLines) {
  alignas(wide_copy_bytes) std::array<half, 2> const entries{};
  auto const major = [&](Index first, Index row_stride, Index col_stride, Index matrix_stride = 0) {
    return major_of<half>({entries.data() + first, 13, 11, row_stride, col_stride}, matrix_stride);
  };
  EXPECT_EQ(major(0, 16, 1), Major::k);
  EXPECT_EQ(major(0, 1, 16), Major::mn);
  EXPECT_EQ(major(1, 16, 1), Major::none);
  EXPECT_EQ(major(0, 12, 1), Major::none);
  EXPECT_EQ(major(0, 32, 2), Major::none);
  EXPECT_EQ(major(0, 0, 1), Major::none);
  EXPECT_EQ(major(0, 16, 1, 13 * 16 + 1), Major::none);
}

TEST(Planner, DoesWithoutLimbsOnAnOlderToolkit) {
  Device device = h100;
  device.toolkit = 12030;
  EXPECT_EQ(path_for(cube(ScalarType::i32, 4096), device), "imma");
  EXPECT_EQ(path_for(opted_in(cube(ScalarType::f32, 4096)), device), "split");
}

TEST(Planner, HasSpeedsForEveryTypeOfEveryPath) {
  auto const &speeds = h100_calibration.speeds;
  for (PathRow const &row : path_table)
    for (Signature const &each : signatures)
      EXPECT_EQ(row.types.contains(each.type), std::any_of(speeds.begin(), speeds.end(),
                                                           [&](Speed const &speed) {
                                                             return speed.path == row.name &&
                                                                    speed.type == each.type;
                                                           }))
          << row.name << " for " << each.name;
}

TEST(Planner, TakesTheBestPlanWithinACallersWorkspace) {
  Request request = cube(ScalarType::i32, 4096);
  request.max_workspace = 2 * 4096 * 4096 * sizeof(int);
  EXPECT_EQ(path_for(request, h100), "limbs");
  --request.max_workspace;
  EXPECT_EQ(path_for(request, h100), "imma");
}

TEST(Planner, SplitsFloatsOnlyWhenAskedAndWorthIt) {
  EXPECT_EQ(path_for(cube(ScalarType::f32, 4096), h100), "dmma");
  EXPECT_EQ(path_for(opted_in(cube(ScalarType::f32, 4096)), h100), "split");
  EXPECT_EQ(path_for(opted_in(cube(ScalarType::f32, 64)), h100), "dmma");
}

TEST(Planner, TakesResiduesOnlyWhenAskedAndWorthItAndInMemory) {
  for (ScalarType const type : {ScalarType::f64, ScalarType::cf64}) {
    EXPECT_EQ(path_for(cube(type, 8192), h100), "dmma");
    EXPECT_EQ(path_for(opted_in(cube(type, 512)), h100), "dmma");
    EXPECT_EQ(path_for(opted_in({type, 8192, 8192, 256}), h100), "dmma");
    for (Index const n : {4095, 4096, 5000, 8192, 30'000})
      EXPECT_EQ(path_for(opted_in(cube(type, n)), h100), "residues") << n;
    Request frugal = opted_in(cube(type, 8192));
    frugal.max_workspace = static_cast<std::size_t>(2 * frugal.input_bytes());
    EXPECT_EQ(path_for(frugal, h100), "dmma");
  }
}

TEST(Planner, TakesResiduesWithoutFastF64) {
  Device h20 = h100;
  h20.has_fast_f64 = false;
  EXPECT_EQ(path_for(cube(ScalarType::f64, 1024), h20), "none");
  EXPECT_EQ(path_for(opted_in(cube(ScalarType::f64, 1024)), h20), "residues");
  EXPECT_EQ(choose_fallback(cube(ScalarType::f64, 1024), h20, 256).path, "dmma");
}

TEST(Planner, FallsBackOnTilesThatDivideThoseOfTheGuard) {
  for (Index n = 100; n < 5000; n += 37) {
    Plan const plan = choose_fallback(cube(ScalarType::f64, n), h100, 256);
    ASSERT_EQ(256 % plan.tile, 0) << n;
    ASSERT_EQ(plan.splits, 1) << n;
  }
}

TEST(Planner, GivesSmallProblemsSmallTiles) {
  EXPECT_EQ(choose_plan(cube(ScalarType::f64, 100), h100)->tile, 32);
  EXPECT_EQ(choose_plan(cube(ScalarType::f64, 8192), h100)->tile, 128);
}

TEST(Planner, CutsALongKToOccupyEveryMultiprocessor) {
  for (ScalarType const scalar : {ScalarType::f32, ScalarType::f64, ScalarType::i32}) {
    Plan const plan = *choose_plan({scalar, 64, 64, 1'000'000, true, true}, h100);
    EXPECT_GE(plan.splits * plan.split_tiles, h100.multiprocessors * 9 / 10) << to_string(plan);
  }
}

TEST(Planner, CountsWhatATileOnTheDiagonalReallySaves) {
  auto const plan_for = [](ScalarType scalar) {
    return choose_plan({scalar, 64, 64, 1'000'000, true, true}, h100).value();
  };
  // With too much saving, f64 gets too few blocks. With too little, cf32 takes a slower tile.
  EXPECT_GT(plan_for(ScalarType::f64).splits, 2 * h100.multiprocessors);
  EXPECT_EQ(plan_for(ScalarType::cf32).tile, 64);
}

TEST(Planner, KeepsToTheWorkspaceLimitAndCanDoWithout) {
  std::mt19937 random(3);
  auto const side = [&] {
    return std::lround(std::exp2(std::uniform_real_distribution(0.0, 20.0)(random)));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    Request request = opted_in({static_cast<ScalarType>(trial % 3), side(), side(), side()});
    double const inputs =
        double(request.m + request.n) * double(request.k) * signature(request.type).input_bytes;
    for (Candidate const &candidate : candidates(request, h100))
      ASSERT_LE(double(candidate.workspace),
                (candidate.plan.path == "residues" ? 2.5 : 1.25) * inputs + 16 * kib * kib);

    request.max_workspace = 0;
    Plan const frugal = choose_plan(request, h100).value();
    ASSERT_EQ(frugal.splits, 1);
    ASSERT_TRUE(frugal.path == "dmma" || frugal.path == "imma");
  }
}

} // namespace
} // namespace tilemul::detail::cuda
