// Every launch that the library can choose must fit real GPUs, also newer ones than the build's.
// These tests need no GPU.

#include <tilemul/cuda/plan/paths.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/cuda/plan/streaming.hpp>
#include <tilemul/portable/blocked/launch.hpp>
#include <tilemul/portable/tiled.hpp>
#include <tilemul/thin/launch.hpp>

#include <gtest/gtest.h>

namespace tilemul::detail {
namespace {

constexpr std::size_t kib = 1024;

/// From the technical specifications of each compute capability in NVIDIA's CUDA Programming
/// Guide, and from the cards' data sheets.
struct Card {
  char const *name;
  int capability;
  int multiprocessors;
  bool has_fast_f64;
  int threads;                    // on a multiprocessor
  int teams;                      // on a multiprocessor
  std::size_t shared_memory;      // on a multiprocessor
  std::size_t most_shared_memory; // of a block that asks for more than the default
};

constexpr int threads_per_block = 1024;
constexpr std::size_t default_shared_memory = 48 * kib;

// clang-format off
constexpr std::array cards{
    Card{"GTX1060",      61,  10, false, 2048, 32,  96 * kib,  48 * kib},
    Card{"V100",         70,  80, true,  2048, 32,  96 * kib,  96 * kib},
    Card{"T4",           75,  40, false, 1024, 16,  64 * kib,  64 * kib},
    Card{"RTX2080",      75,  46, false, 1024, 16,  64 * kib,  64 * kib},
    Card{"A100",         80, 108, true,  2048, 32, 164 * kib, 163 * kib},
    Card{"A100_MIG_1g",  80,  14, true,  2048, 32, 164 * kib, 163 * kib},
    Card{"A40",          86,  84, false, 1536, 16, 100 * kib,  99 * kib},
    Card{"L40S",         89, 142, false, 1536, 24, 100 * kib,  99 * kib},
    Card{"H100",         90, 132, true,  2048, 32, 228 * kib, 227 * kib},
    Card{"H100_MIG_1g",  90,  16, true,  2048, 32, 228 * kib, 227 * kib},
    Card{"H20",          90,  78, false, 2048, 32, 228 * kib, 227 * kib},
    Card{"B200",        100, 148, true,  2048, 32, 228 * kib, 227 * kib},
    Card{"RTX5090",     120, 170, false, 1536, 24, 100 * kib,  99 * kib}};
// clang-format on

class OnCard : public testing::TestWithParam<Card> {
protected:
  /// Kokkos's own launch check: so many teams as the bounds ask for must fit a multiprocessor.
  void expect_fit(LaunchLimits limits, int team_size, std::size_t scratch) const {
    auto const [most_threads, teams] = limits;
    std::size_t const bytes = scratch + sizeof(double) * (team_size + 2); // Kokkos's share
    EXPECT_LE(team_size, most_threads);
    EXPECT_LE(most_threads, threads_per_block);
    EXPECT_LE(teams * most_threads, GetParam().threads);
    EXPECT_LE(teams, GetParam().teams);
    EXPECT_LE(bytes, default_shared_memory);
    EXPECT_LE(teams * (bytes + kib), GetParam().shared_memory); // the driver takes 1 KiB a block
  }

  template <class Visit>
  static void for_each_scalar(Visit const &visit) {
    for (Signature const &each : signatures) {
      SCOPED_TRACE(each.name);
      with_scalar(each.type, visit);
    }
  }

  /// The card as a build for that compute capability sees it.
  cuda::Device seen_by(int build) const {
    Card const &card = GetParam();
    return {cuda::usable_capability(build, card.capability),
            card.multiprocessors,
            card.has_fast_f64,
            1.5e9,
            1e12,
            card.most_shared_memory};
  }
};

TEST_P(OnCard, EveryTileOfTiledFits) {
  for_each_scalar([&](auto zero) {
    using Tiled = TiledKernel<Kokkos::Cuda, decltype(zero)>;
    using Fixed = TiledKernel<Kokkos::Cuda, decltype(zero), 32>;
    LaunchLimits const limits{Tiled::Bounds::maxTperB, std::max<int>(1, +Tiled::Bounds::minBperSM)};
    bool const takes_32 = sizeof zero <= 8;
    for (int edge = 1; edge <= (takes_32 ? 32 : 16); ++edge)
      expect_fit(limits, edge * edge, Tiled::scratch_bytes(edge));
    if (!takes_32) // a larger tile is checked against the device when it is asked for
      return;
    Card const &card = GetParam();
    Multiprocessor const own{256 << 10, card.threads, card.teams, card.shared_memory};
    bool const takes_two = own.holds(2, 32 * 32, Fixed::scratch_bytes(32));
    EXPECT_EQ(takes_two, card.threads == 2048);
    EXPECT_EQ(resident_threads_of(card.capability), card.threads);
    expect_fit({limits.threads, takes_two ? 2 : 1}, 32 * 32, Fixed::scratch_bytes(32));
  });
}

TEST_P(OnCard, EveryTilingOfBlockedFits) {
  constexpr std::size_t count = blocked::tilings.size();
  for_each_scalar([&](auto zero) {
    for (std::size_t index = 0; index < count; ++index)
      with_constant<count>(index, [&](auto constant) {
        constexpr blocked::Tiling tiling = blocked::tilings[decltype(constant)::value];
        if constexpr (is_compiled(tiling, /*on_host=*/false, Signature::of<decltype(zero)>())) {
          using Blocked = blocked::BlockedKernel<Kokkos::Cuda, decltype(zero), tiling.tile,
                                                 tiling.rows, tiling.cols, blocked::Loads<1>>;
          SCOPED_TRACE("tiling " + std::to_string(index));
          for (Card const &built_for : cards)
            if (built_for.capability <= GetParam().capability)
              expect_fit(launch_limits(Blocked::threads, Blocked::Block::register_bytes,
                                       Blocked::scratch_bytes,
                                       least_multiprocessor_from(built_for.capability)),
                         Blocked::threads, Blocked::scratch_bytes + Blocked::Traits::load_bytes);
        }
      });
  });
}

TEST_P(OnCard, TheThinPathsFit) {
  for_each_scalar([&](auto zero) {
    using T = decltype(zero);
    constexpr streaming::Geometry geometry = thin::streaming_geometry<Kokkos::Cuda, OutputOf<T>>;
    expect_fit({geometry.threads * geometry.teams, 1}, geometry.threads,
               geometry.scratch_bytes + streaming::packet_bytes);
    constexpr int threads = thin::GemvKernel<T>::team_size;
    expect_fit({threads, 1}, threads, threads * sizeof(AccumulatorOf<T>) + streaming::packet_bytes);
  });
  if (from_ampere.contains(GetParam().capability) && GetParam().has_fast_f64) {
    EXPECT_LE(cuda::mma_streaming_geometry(cuda::fewest_mma_teams).scratch_bytes,
              GetParam().most_shared_memory);
  }
}

TEST_P(OnCard, EveryTensorCorePlanFitsAndIsInTheBuild) {
  Card const &card = GetParam();
  for (Card const &built_for : cards)
    for (Signature const &each : signatures) {
      if (built_for.capability > card.capability)
        continue;
      cuda::Request request{each.type, 4096, 4096, 4096};
      request.accuracy = Accuracy::bounded;
      for (cuda::Candidate const &one : cuda::candidates(request, seen_by(built_for.capability))) {
        SCOPED_TRACE(to_string(one.plan) + ", built for " + built_for.name);
        cuda::PathRow const &path = cuda::path_table[cuda::path_index(one.plan.path)];
        EXPECT_TRUE(path.devices.contains(card.capability));
        EXPECT_TRUE(path.devices.contains(built_for.capability));
        if (path.path != cuda::Path::dmma && path.path != cuda::Path::imma)
          continue; // the others run on Hopper alone
        cuda::MmaGeometry const geometry = path.path == cuda::Path::dmma
                                               ? cuda::dmma_geometry(one.plan.tile, each)
                                               : cuda::imma_geometry(one.plan.tile);
        EXPECT_LE(geometry.shared_bytes(), card.most_shared_memory);
        EXPECT_LE(geometry.threads() * geometry.resident, card.threads);
      }
    }
}

TEST_P(OnCard, SplitRunsOrIsRefused) {
  for (Card const &built_for : cards) {
    if (built_for.capability > GetParam().capability)
      continue;
    cuda::Device const device = seen_by(built_for.capability);
    bool const is_served = row(Kernel::split).serves(ScalarType::f32, device.capability);
    EXPECT_EQ(is_served, built_for.capability == 90 && GetParam().capability == 90);
    if (!is_served)
      continue;
    cuda::Request request{ScalarType::f32, 4096, 4096, 4096};
    request.accuracy = Accuracy::bounded;
    EXPECT_EQ(cuda::choose_plan(request, device).value().path, "split");
    request.accuracy = Accuracy::native;
    request.max_workspace = 0;
    request.is_fallback = true;
    EXPECT_EQ(cuda::choose_plan(request, device).value().path, "dmma");
  }
}

INSTANTIATE_TEST_SUITE_P(Cards, OnCard, testing::ValuesIn(cards),
                         [](auto const &card) { return card.param.name; });

} // namespace
} // namespace tilemul::detail
