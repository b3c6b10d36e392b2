#pragma once

// Runs the uploads, kernels and downloads of a graph, each kind in its own stream.

#include <tilemul/offload/device.hpp>
#include <tilemul/offload/graph.hpp>

#include <optional>

namespace tilemul::detail::offload {

/// Tiles are copied between host and device in chunks of whole lines (rows of a row-major
/// tile, columns of a column-major one), through this many staging buffers in each direction.
inline constexpr std::size_t chunks_in_flight = 8;

/// All that the pipeline needs to run a graph whose memory is already allocated.
template <class T>
struct PipelineParams {
  Problem<T> problem; // if symmetric, C is row-major
  Dimensions dims;
  Tiling tiling;
  std::size_t chunk_bytes;
  bool bypasses_cache;                     // whether C is written with non-temporal stores
  std::size_t workspace;                   // the bytes that each kernel may allocate
  std::optional<Clock::time_point> origin; // the trace's time zero; empty without a trace
};

/// Returns the plan of the first kernel. No work is left in the streams, even if it throws.
template <class T>
Plan run_pipeline(Device &device, ThreadPool &pool, Launcher<T> const &launch,
                  PipelineParams<T> const &params, std::vector<Task> &tasks);

} // namespace tilemul::detail::offload
