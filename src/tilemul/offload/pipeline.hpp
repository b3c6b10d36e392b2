#pragma once

// Runs the uploads, kernels and downloads of a graph, each kind in its own lane.

#include <tilemul/offload/device.hpp>
#include <tilemul/offload/graph.hpp>

#include <optional>

namespace tilemul::detail::offload {

/// Tiles cross the link in chunks of whole lines, through this many staging
/// buffers in each direction.
inline constexpr std::size_t chunks_in_flight = 8;

/// A graph whose memory is allocated.
template <class T>
struct Job {
  Problem<T> problem; // if symmetric, its C lies along rows
  Shape shape;
  Tiling tiling;
  std::size_t chunk_bytes;
  bool bypasses_cache;                     // in writing C
  std::size_t workspace;                   // for each kernel
  std::optional<Clock::time_point> origin; // of the tasks' times, if they are wanted
};

/// Returns the plan of the first kernel. No work is left in the lanes, even if it throws.
template <class T>
Plan run_pipeline(Device &device, Crew &crew, Launcher<T> const &launch, Job<T> const &job,
                  std::vector<Task> &tasks);

} // namespace tilemul::detail::offload
