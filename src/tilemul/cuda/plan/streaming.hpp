#pragma once

// The streaming kernel's place in the planner's model.

#include <tilemul/cuda/plan/device.hpp>
#include <tilemul/cuda/plan/request.hpp>
#include <tilemul/thin/streaming/layout.hpp>

namespace tilemul::detail::cuda {

inline constexpr streaming::Geometry mma_streaming_geometry{
    /*rows=*/32,         /*cols=*/32,         /*depth=*/4,     warp_size,   /*packet=*/0, /*stages=*/2,
    streaming::any_steps, streaming::any_steps, /*threads=*/128, /*teams=*/4, /*scratch_bytes=*/53 << 10};

/// In a batch of larger matrices, square tiles are faster.
inline constexpr Index largest_streamed_with_mma = 72;

/// Whether the engine for the FP64 tensor cores is to run on the device.
bool serves_mma_streaming(Request const &request, Device const &device);

/// The predicted time of the kernel, on the engine that has that geometry.
double streaming_seconds(Request const &request, streaming::Layout const &layout,
                         streaming::Geometry const &geometry, Device const &device);

} // namespace tilemul::detail::cuda
