#pragma once

// The launch bounds of a GPU kernel, from what a multiprocessor can hold.

#include <cstddef>

namespace tilemul::detail {

struct Multiprocessor {
  int register_bytes;
  int threads;
  int teams;
  std::size_t scratch_bytes;

  /// Kokkos refuses to launch a kernel whose bounds ask for more teams than this allows.
  constexpr bool holds(int count, int team_size, std::size_t scratch) const {
    // Kokkos adds room for a reduction to each team's scratch, and the driver up to 1 KiB.
    std::size_t const overhead = sizeof(double) * (team_size + 2) + 1024;
    return count <= teams && count * team_size <= threads &&
           count * (scratch + overhead) <= scratch_bytes;
  }
};

/// The least that any NVIDIA GPU has from that compute capability on. A build runs on newer GPUs
/// too, and those may have less than its own.
constexpr Multiprocessor least_multiprocessor_from(int capability) {
  return {256 << 10, 1024, 16, std::size_t{capability >= 80 ? 100U : 64U} << 10};
}

/// The threads that a multiprocessor of that compute capability holds.
constexpr int resident_threads_of(int capability) {
  if (capability == 75)
    return 1024;
  return (capability > 80 && capability < 90) || capability >= 110 ? 1536 : 2048;
}

/// The two arguments of Kokkos::LaunchBounds.
struct LaunchLimits {
  int threads;
  int teams;
};

/// Bounds that give each thread `register_bytes` of registers. Where the teams may not all fit a
/// multiprocessor, a bound for one larger team has the same effect.
constexpr LaunchLimits launch_limits(int team_size, int register_bytes, std::size_t scratch_bytes,
                                     Multiprocessor const &least) {
  int const teams = least.register_bytes / register_bytes / team_size;
  if (least.holds(teams, team_size, scratch_bytes))
    return {team_size, teams};
  return {team_size * teams, 1};
}

} // namespace tilemul::detail
