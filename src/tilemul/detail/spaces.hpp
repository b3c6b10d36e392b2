#pragma once

// The table of execution spaces. The limits of a kind of device stand here, not in a
// kernel. A new backend needs a row, and its name in cmake/Instances.cmake.

#include <tilemul/core/config.hpp>

#include <Kokkos_Core.hpp>

#include <string_view>
#include <type_traits>

namespace tilemul::detail {

namespace offload {
template <class Space>
class HostSpaceDevice;
class CudaDevice;
} // namespace offload

/// There is no default row, so code that meets a space without one does not compile.
template <class Space>
struct SpaceTraits;

/// What the rows of the host's spaces share.
template <class Space>
struct HostSpaceTraits {
  /// Whether it works in host memory, and has finished when a launch returns.
  static constexpr bool is_host = true;
  /// The threads and vector lanes that a team may have in all. Host threads gain nothing from
  /// sharing a tile, so each is a team by itself.
  static constexpr int max_team_size = 1;
  /// The longest vector that a TeamPolicy may ask for. On the host the compiler makes the vectors.
  static constexpr int max_vector_length = 1;
  /// The bytes that one instruction can load, on every device of the kind.
  static constexpr int load_bytes = 16;
  /// The level of scratch for large tiles. The host's level 0 is no faster, only smaller.
  static constexpr int scratch_level = 1;
  /// The most tiles that an MDRangePolicy may have along its second index.
  static constexpr int max_mdrange_tiles = 1 << 30;
  /// The bytes in all of a thread's registers, with AVX2 or NEON.
  static constexpr int register_bytes = 512;
  /// How many teams fit a processor at once, if each thread keeps that many bytes of sums.
  static constexpr int resident_teams(int /*threads*/, int /*sum_bytes*/) { return 1; }
  /// The number of cores or multiprocessors.
  static int processors(Space const &space) { return space.concurrency(); }
  /// The compute capability of an NVIDIA GPU, or 0.
  static int capability(Space const & /*space*/) { return 0; }
  /// Whether `tuned` may choose among the tensor-core paths of cuda/.
  static constexpr bool has_cuda_paths = false;
  /// Host memory that the space can copy from and to while the host goes on.
  using PinnedSpace = Kokkos::HostSpace;
  /// How the offload path queues copies and kernels.
  using OffloadDevice = offload::HostSpaceDevice<Space>;
};

#ifdef KOKKOS_ENABLE_SERIAL
template <>
struct SpaceTraits<Kokkos::Serial> : HostSpaceTraits<Kokkos::Serial> {
  static constexpr std::string_view name = "serial";
  static constexpr bool has_thread_choice = false;
};
#endif

#ifdef KOKKOS_ENABLE_OPENMP
template <>
struct SpaceTraits<Kokkos::OpenMP> : HostSpaceTraits<Kokkos::OpenMP> {
  static constexpr std::string_view name = "openmp";
  static constexpr bool has_thread_choice = true;
};
#endif

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct SpaceTraits<Kokkos::Cuda> {
  static constexpr std::string_view name = "cuda";
  static constexpr bool has_thread_choice = false;
  static constexpr bool is_host = false;
  static constexpr int max_team_size = 1024;
  static constexpr int max_vector_length = 32;
  static constexpr int load_bytes = 16;
  static constexpr int scratch_level = 0;
  static constexpr int max_mdrange_tiles = 65535;
  static constexpr int register_bytes = 1024;

  static constexpr int threads_per_multiprocessor = 2048;
  static constexpr int registers_per_multiprocessor = 65536;
  static constexpr int teams_per_multiprocessor = 16;

  static constexpr int resident_teams(int threads, int sum_bytes) {
    int const registers = sum_bytes <= 16 ? 80 : sum_bytes <= 256 ? 128 : 256; // with the operands
    int const teams = registers_per_multiprocessor / registers / threads;
    return teams < teams_per_multiprocessor ? teams : teams_per_multiprocessor;
  }
  static int processors(Kokkos::Cuda const &space) {
    return (space.concurrency() + threads_per_multiprocessor - 1) / threads_per_multiprocessor;
  }
  static int capability(Kokkos::Cuda const &space);

  static constexpr bool has_cuda_paths = true;
  using PinnedSpace = Kokkos::CudaHostPinnedSpace;
  using OffloadDevice = offload::CudaDevice;
};
#endif

template <class Space>
inline constexpr bool is_host_space = SpaceTraits<Space>::is_host;

/// Stands for a space where no instance of it is wanted yet.
template <class Space>
struct SpaceTag {
  using type = Space;
};

template <class... Spaces>
struct SpaceList {
  template <class Space>
  static constexpr bool contains = (std::is_same_v<Space, Spaces> || ...);

  template <class Visit>
  static void for_each(Visit const &visit) {
    (visit(SpaceTag<Spaces>{}), ...);
  }
};

/// The spaces that the library is compiled for, the fastest first.
using BuiltSpaces = SpaceList<TILEMUL_BUILT_SPACES>;

} // namespace tilemul::detail
