#pragma once

#include <cstddef>

namespace tilemul::detail::cuda {

/// What the planner needs to know about a GPU.
struct Device {
  int capability; // such as 90; that of the build, if the GPU is newer
  int multiprocessors;
  bool has_fast_f64;         // as data-centre GPUs have
  double clock;              // in hertz
  double bandwidth;          // of memory, in bytes a second
  std::size_t shared_memory; // the most that one block can have, in bytes
};

} // namespace tilemul::detail::cuda
