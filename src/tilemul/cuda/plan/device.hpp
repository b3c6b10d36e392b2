#pragma once

#include <tilemul/core/kernels.hpp>
#include <tilemul/core/launch_limits.hpp>

#include <cstddef>
#include <limits>

namespace tilemul::detail::cuda {

/// What the planner needs to know about a GPU.
struct Device {
  int capability; // such as 90, and as usable_capability gives it
  int multiprocessors;
  bool has_fast_f64;         // as data-centre GPUs have
  double clock;              // in hertz
  double bandwidth;          // of memory, in bytes a second
  std::size_t shared_memory; // the most that one block can have, in bytes
  std::size_t memory = 0;
  Multiprocessor multiprocessor = {};
  int toolkit = std::numeric_limits<int>::max(); // of the build, such as 12040
};

/// The compute capability by which to choose the paths of a build that runs on a newer GPU.
/// The mma kernels run from PTX on all later ones. Those for wgmma run on Hopper alone, so only
/// a build for Hopper may count a GPU as one.
constexpr int usable_capability(int of_build, int of_gpu) {
  return from_ampere.contains(of_build) && of_gpu > hopper.newest ? of_gpu : of_build;
}

} // namespace tilemul::detail::cuda
