#pragma once

// The numbers in the planner's model of a GPU that were fitted to measurements. After changing
// a kernel, run benchmarks/fit_planner, which prints them anew in this form.
// The rows for complex types are estimates, at about a quarter of the real types' rates.

#include <tilemul/core/signatures.hpp>

#include <array>
#include <string_view>

namespace tilemul::detail::cuda {

/// How fast a path runs with one type and tile.
struct Speed {
  std::string_view path;
  ScalarType type;
  int tile;
  /// The multiply-adds in a clock cycle of a multiprocessor that never waits.
  double rate;
  /// The share of that rate which is left if the operands do not allow 16-byte copies.
  double unaligned;
  /// The share of the time for which a single thread block keeps a multiprocessor busy.
  double busy;
  /// The cycles that a tile takes to fill the pipeline and to write its sums.
  double overhead;
};

/// The cycles that a multiprocessor spends on a box of the streaming kernel.
struct EngineSpeed {
  double box;  // on any box
  double step; // on each step of its copies
  double task; // on each warp's start on a task
  /// The multiply-adds in one cycle.
  double rate;
  /// What a call adds, for its planning and its teams' setup.
  double start;
  /// What each round of boxes adds, because no other team hides it.
  double latency;
  /// The share of the memory's bandwidth that it reaches.
  double efficiency;
};

struct Calibration {
  std::array<Speed, 31> speeds;
  EngineSpeed portable_engine;
  EngineSpeed mma_engine;
  /// What a further kernel launch adds.
  double launch_seconds;
  /// What the reduction of a split-k adds, apart from its memory traffic.
  double reduction_seconds;
  /// The shares of the memory's bandwidth that the reduction and the packing reach.
  double reduction_efficiency;
  double packing_efficiency;
};

// clang-format off
inline constexpr Calibration h100_calibration{
  {{
    {"dmma", ScalarType::f32, 128, /*rate=*/120, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/11481},
    {"dmma", ScalarType::f32, 64, /*rate=*/117, /*unaligned=*/0.95, /*busy=*/0.78, /*overhead=*/6953},
    // Set by hand: `unaligned` is below its fit, so that widths just over 16 take a streaming path.
    {"dmma", ScalarType::f32, 32, /*rate=*/83, /*unaligned=*/0.75, /*busy=*/0.75, /*overhead=*/3058},
    {"dmma", ScalarType::f64, 128, /*rate=*/113, /*unaligned=*/0.94, /*busy=*/1.00, /*overhead=*/11092},
    {"dmma", ScalarType::f64, 96, /*rate=*/96, /*unaligned=*/0.85, /*busy=*/1.00, /*overhead=*/6860},
    {"dmma", ScalarType::f64, 64, /*rate=*/90, /*unaligned=*/0.88, /*busy=*/0.84, /*overhead=*/4712},
    {"dmma", ScalarType::f64, 48, /*rate=*/69, /*unaligned=*/0.92, /*busy=*/0.77, /*overhead=*/3936},
    {"dmma", ScalarType::f64, 32, /*rate=*/51, /*unaligned=*/0.95, /*busy=*/0.80, /*overhead=*/2529},
    {"dmma", ScalarType::cf32, 64, /*rate=*/29, /*unaligned=*/0.88, /*busy=*/0.85, /*overhead=*/5000},
    {"dmma", ScalarType::cf32, 32, /*rate=*/27, /*unaligned=*/0.80, /*busy=*/0.65, /*overhead=*/3000},
    {"dmma", ScalarType::cf64, 64, /*rate=*/27, /*unaligned=*/0.90, /*busy=*/0.85, /*overhead=*/6000},
    {"dmma", ScalarType::cf64, 32, /*rate=*/23, /*unaligned=*/0.90, /*busy=*/0.75, /*overhead=*/3000},
    {"imma", ScalarType::i32, 64, /*rate=*/110, /*unaligned=*/0.74, /*busy=*/1.00, /*overhead=*/4500},
    {"imma", ScalarType::i32, 32, /*rate=*/93, /*unaligned=*/0.78, /*busy=*/0.73, /*overhead=*/3000},
    {"limbs", ScalarType::i32, 256, /*rate=*/350, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/16800},
    {"split", ScalarType::f32, 256, /*rate=*/709, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/42800},
    {"split", ScalarType::cf32, 128, /*rate=*/177, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/35000},
    {"residues", ScalarType::f64, 256, /*rate=*/3300, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/5000},
    {"residues", ScalarType::cf64, 256, /*rate=*/3100, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/7000},
    {"mma16", ScalarType::f16, 128, /*rate=*/563, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/8187},
    {"mma16", ScalarType::f16, 64, /*rate=*/314, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/3782},
    {"mma16", ScalarType::f16, 32, /*rate=*/184, /*unaligned=*/1.00, /*busy=*/0.83, /*overhead=*/2455},
    {"mma16", ScalarType::bf16, 128, /*rate=*/563, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/8122},
    {"mma16", ScalarType::bf16, 64, /*rate=*/309, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/3747},
    {"mma16", ScalarType::bf16, 32, /*rate=*/187, /*unaligned=*/1.00, /*busy=*/0.79, /*overhead=*/2562},
    {"mma8", ScalarType::i8, 128, /*rate=*/1309, /*unaligned=*/1.00, /*busy=*/0.95, /*overhead=*/9467},
    {"mma8", ScalarType::i8, 64, /*rate=*/663, /*unaligned=*/1.00, /*busy=*/0.99, /*overhead=*/4303},
    {"mma8", ScalarType::i8, 32, /*rate=*/429, /*unaligned=*/1.00, /*busy=*/0.66, /*overhead=*/2950},
    {"wgmma16", ScalarType::f16, 256, /*rate=*/1576, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/15300},
    {"wgmma16", ScalarType::bf16, 256, /*rate=*/1576, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/15241},
    {"wgmma8", ScalarType::i8, 256, /*rate=*/3740, /*unaligned=*/1.00, /*busy=*/1.00, /*overhead=*/16765},
  }},
  /*portable_engine=*/{/*box=*/233, /*step=*/7.2, /*task=*/22, /*rate=*/51, /*start=*/10300, /*latency=*/1485, /*efficiency=*/0.86},
  /*mma_engine=*/{/*box=*/311, /*step=*/9.9, /*task=*/62, /*rate=*/115, /*start=*/3830, /*latency=*/1976, /*efficiency=*/0.87},
  /*launch_seconds=*/1.2e-06,
  /*reduction_seconds=*/4.2e-06,
  /*reduction_efficiency=*/0.85,
  /*packing_efficiency=*/0.64,
};
// clang-format on

} // namespace tilemul::detail::cuda
