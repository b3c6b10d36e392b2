#pragma once

// The streaming kernel's place in the planner's model.

#include <tilemul/cuda/plan/calibration.hpp>
#include <tilemul/cuda/plan/device.hpp>
#include <tilemul/cuda/plan/request.hpp>
#include <tilemul/thin/streaming/planner.hpp>

#include <optional>

namespace tilemul::detail::cuda {

/// For as many teams as the registers allow. With fewer, each gets more scratch.
constexpr streaming::Geometry mma_streaming_geometry(int teams = 4) {
  constexpr int shared_memory = 216 << 10; // of Hopper's multiprocessor, with room to spare
  return {/*rows=*/32,
          /*cols=*/32,
          /*col_grain=*/8,
          /*depth=*/4,
          /*lanes=*/warp_size,
          /*packet=*/0,
          /*stages=*/2,
          streaming::any_steps,
          streaming::any_steps,
          /*threads=*/128,
          teams,
          shared_memory / teams - 1024};
}

inline constexpr int usual_mma_teams = 3;
inline constexpr int fewest_mma_teams = 2;

/// Whether each warp has a single task, over several boxes.
inline bool keeps_sums(streaming::Layout const &layout) {
  return layout.tasks.count <= layout.team_size / warp_size && layout.boxes_per_item > 1;
}

/// In a batch of larger matrices, square tiles are faster.
template <class T>
inline constexpr Index largest_streamed_with_mma = sizeof(T) == 4 ? 80 : 64;

/// The layout for the engine on the FP64 tensor cores; none if that is not to run on the device.
std::optional<streaming::Layout>
mma_streaming_layout(ScalarType type, streaming::Request const &request, Device const &device);

/// The predicted time of the kernel, on the engine that has that geometry.
double streaming_seconds(Request const &request, streaming::Layout const &layout,
                         streaming::Geometry const &geometry, Device const &device,
                         Calibration const &calibration = h100_calibration);

} // namespace tilemul::detail::cuda
