#pragma once

// The table of tensor-core paths, among which the kernels tuned and split choose. A new path
// needs a row here, a row in calibration.hpp for each type and tile, its file, and a line in CMake.

#include <tilemul/core/kernels.hpp>
#include <tilemul/cuda/plan/calibration.hpp>
#include <tilemul/cuda/plan/device.hpp>
#include <tilemul/cuda/plan/request.hpp>
#include <tilemul/cuda/plan/units.hpp>

#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace tilemul::detail::cuda {

enum class Path { dmma, imma, limbs, split, residues, mma16, mma8, wgmma16, wgmma8 };

/// The cost and the workspace of a path with one tile, for one request. A processor is what
/// runs a work item: a multiprocessor, or a cluster of them.
struct CostModel {
  int depth; // the values of k in a step of its main loop
  int processors;
  int resident;          // work items on a processor at once
  double rate;           // a busy processor's multiply-adds in a cycle
  int partial_sum_bytes; // of one sum, if k is cut
  /// Its last step ends at a multiple of this.
  int last_depth = depth;
  /// The share of its time that a tile on the diagonal of A·Aᵀ saves.
  double diagonal_saving = 0;
  /// The work items that make up a tile. If there are several, k is never cut.
  int planes = 1;
  /// The workspace and the time of what runs before and after the main kernel.
  std::size_t packed_bytes = 0;
  double packing_seconds = 0;
};

/// Returns none if the path is not to run on this device with that tile.
using CostFunction = std::optional<CostModel>(Request const &, Device const &, Speed const &,
                                              Calibration const &);
CostFunction model_dmma, model_imma, model_limbs, model_split, model_residues, model_narrow_mma,
    model_narrow_wgmma;

/// Whether the device's FP64 tensor cores beat its ordinary cores on that type.
bool has_fast_dmma(ScalarType type, Device const &device);

/// The tiles of C whose residues are kept at once: as many as the limit on workspace allows.
Index residue_panel_tiles(Request const &request, Device const &device);

struct PathRow {
  Path path;
  std::string_view name;
  TypeSet types;
  Devices devices;
  Accuracy accuracy;
  CostFunction *model;
  Units units;
  double products; // on those units, for each multiply-add of values that use all their bits
  int oldest_toolkit = 0;
  double workspace_share = 1.25; // of the inputs' size
  double complex_share = 1;      // of four times `products`, which a complex multiply-add takes

  constexpr bool serves(ScalarType type, int capability, int toolkit) const {
    return types.contains(type) && devices.contains(capability) && toolkit >= oldest_toolkit;
  }
};

inline constexpr std::array path_table{
    // On the FP64 tensor cores.
    PathRow{Path::dmma, "dmma",
            TypeSet{ScalarType::f32, ScalarType::f64, ScalarType::cf32, ScalarType::cf64},
            from_ampere, Accuracy::native, model_dmma, Units::fp64_mma, 1},
    // On the INT8 tensor cores, cut into bytes in registers.
    PathRow{Path::imma, "imma", TypeSet{ScalarType::i32}, from_ampere, Accuracy::native, model_imma,
            Units::int8_mma, 10},
    // The same, cut into bytes beforehand. Mixing signed and unsigned ones takes CUDA 12.4.
    PathRow{Path::limbs, "limbs", TypeSet{ScalarType::i32}, hopper, Accuracy::native, model_limbs,
            Units::int8_wgmma, 10, 12040},
    // On the FP16 tensor cores, cut into halves beforehand.
    PathRow{Path::split, "split", TypeSet{ScalarType::f32, ScalarType::cf32}, hopper,
            Accuracy::bounded, model_split, Units::fp16_wgmma, 3},
    // On the INT8 tensor cores, as residues modulo 14 or more numbers.
    PathRow{Path::residues, "residues", TypeSet{ScalarType::f64, ScalarType::cf64}, hopper,
            Accuracy::bounded, model_residues, Units::int8_wgmma, 14, /*oldest_toolkit=*/0,
            /*workspace_share=*/2.5, /*complex_share=*/30.0 / (4 * 14)},
    // Narrow inputs on the tensor cores of their own type.
    PathRow{Path::mma16, "mma16", TypeSet{ScalarType::f16, ScalarType::bf16}, from_ampere,
            Accuracy::native, model_narrow_mma, Units::fp16_mma, 1},
    PathRow{Path::mma8, "mma8", TypeSet{ScalarType::i8}, from_ampere, Accuracy::native,
            model_narrow_mma, Units::int8_mma, 1},
    PathRow{Path::wgmma16, "wgmma16", TypeSet{ScalarType::f16, ScalarType::bf16}, hopper,
            Accuracy::native, model_narrow_wgmma, Units::fp16_wgmma, 1},
    PathRow{Path::wgmma8, "wgmma8", TypeSet{ScalarType::i8}, hopper, Accuracy::native,
            model_narrow_wgmma, Units::int8_wgmma, 1},
};

/// No plan of that path takes more workspace than this, even if the request would allow it.
std::size_t workspace_limit(Path path, Request const &request);

constexpr PathRow const &row(Path path) { return path_table[static_cast<std::size_t>(path)]; }

constexpr std::size_t path_index(std::string_view name) {
  for (std::size_t index = 0; index < path_table.size(); ++index)
    if (path_table[index].name == name)
      return index;
  throw std::logic_error("tilemul: a plan names no path");
}

} // namespace tilemul::detail::cuda
