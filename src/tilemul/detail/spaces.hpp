#pragma once

// The table of execution spaces. The limits of a kind of device stand here, not in a
// kernel. docs/contributing.md lists the steps for a new backend.

#include <tilemul/core/config.hpp>
#include <tilemul/core/launch_limits.hpp>
#include <tilemul/detail/kokkos_compat.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace tilemul::detail {

namespace offload {
template <class Space>
class DeepCopyDevice;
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
  /// The most threads in a team, on any device of the kind and on this one. Host threads gain
  /// nothing from sharing a tile, so each is a team by itself.
  static constexpr int max_team_size = 1;
  static int team_size_limit(Space const & /*space*/) { return max_team_size; }
  /// The longest vector that a TeamPolicy may ask for. On the host the compiler makes the vectors.
  static constexpr int max_vector_length = 1;
  /// The threads that a processor holds at once, on the device that the build is for.
  static constexpr int resident_threads = 1;
  /// The most tiles that an MDRangePolicy may have along its second index.
  static constexpr int max_mdrange_tiles = 1 << 30;
  /// The bytes that one instruction can load.
  static constexpr int load_bytes = 16;
  /// The number of cores or multiprocessors.
  static int processors(Space const &space) { return space.concurrency(); }
  /// The compute capability that the library can use on an NVIDIA GPU, or 0.
  static int capability(Space const & /*space*/) { return 0; }
  /// Whether a call may wait for the instance. It may not while a graph is being captured.
  static bool can_wait(Space const & /*space*/) { return true; }
  /// Whether `tuned` may choose among the tensor-core paths of cuda/.
  static constexpr bool has_cuda_paths = false;
  /// Host memory that the space can copy from and to while the host goes on.
  using PinnedSpace = Kokkos::HostSpace;
  /// How the offload path queues copies and kernels.
  using OffloadDevice = offload::DeepCopyDevice<Space>;
};

/// What the rows of GPUs share. The constants hold on every device that a build can run on,
/// because that may be a newer one than it was compiled for.
template <class Space>
struct GpuSpaceTraits {
  static constexpr bool is_host = false;
  static constexpr bool has_thread_choice = false;
  static constexpr int max_team_size = 1024;
  static int team_size_limit(Space const & /*space*/) { return max_team_size; }
  static constexpr int max_vector_length = 32;
  static constexpr int max_mdrange_tiles = 65535;
  static constexpr int load_bytes = 16;
  /// The level-0 scratch that a team can count on, apart from Kokkos's own share.
  static constexpr int scratch_bytes = 36 << 10;
  /// The bytes in all registers of a thread.
  static constexpr int register_bytes = 1024;
  /// What launch bounds may ask for. Only Cuda's count teams: HIP's count waves, and SYCL has none.
  static constexpr Multiprocessor least_multiprocessor{256 << 10, max_team_size, 1, 64 << 10};
  static Multiprocessor multiprocessor(Space const & /*space*/) { return least_multiprocessor; }
  static constexpr int resident_threads = max_team_size;
  static int capability(Space const & /*space*/) { return 0; }
  static bool can_wait(Space const & /*space*/) { return true; }
  static constexpr bool has_cuda_paths = false;
  using PinnedSpace = Kokkos::HostSpace;
  using OffloadDevice = offload::DeepCopyDevice<Space>;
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

#ifdef KOKKOS_ENABLE_THREADS
template <>
struct SpaceTraits<Kokkos::Threads> : HostSpaceTraits<Kokkos::Threads> {
  static constexpr std::string_view name = "threads";
  static constexpr bool has_thread_choice = true;
};
#endif

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct SpaceTraits<Kokkos::Cuda> : GpuSpaceTraits<Kokkos::Cuda> {
  static constexpr std::string_view name = "cuda";
  static constexpr Multiprocessor least_multiprocessor =
      least_multiprocessor_from(TILEMUL_CUDA_ARCH);
  static constexpr int resident_threads = resident_threads_of(TILEMUL_CUDA_ARCH);
  static Multiprocessor multiprocessor(Kokkos::Cuda const &space);
  static int processors(Kokkos::Cuda const &space);
  static int capability(Kokkos::Cuda const &space);
  static bool can_wait(Kokkos::Cuda const &space);
  static constexpr bool has_cuda_paths = true;
  using PinnedSpace = Kokkos::CudaHostPinnedSpace;
  using OffloadDevice = offload::CudaDevice;
};
#endif

#ifdef KOKKOS_ENABLE_HIP
template <>
struct SpaceTraits<spaces::HIP> : GpuSpaceTraits<spaces::HIP> {
  static constexpr std::string_view name = "hip";
  static int processors(spaces::HIP const &space) {
    return space.hip_device_prop().multiProcessorCount;
  }
  static std::size_t memory_bytes(spaces::HIP const &space) {
    return space.hip_device_prop().totalGlobalMem;
  }
  using PinnedSpace = spaces::HIPHostPinnedSpace;
};
#endif

#ifdef KOKKOS_ENABLE_SYCL
template <>
struct SpaceTraits<spaces::SYCL> : GpuSpaceTraits<spaces::SYCL> {
  static constexpr std::string_view name = "sycl";
  static constexpr int max_vector_length = 1;
  static constexpr int scratch_bytes = 24 << 10;
  static int team_size_limit(spaces::SYCL const &space) {
    auto const limit = sycl_device(space).get_info<sycl::info::device::max_work_group_size>();
    return limit < max_team_size ? static_cast<int>(limit) : max_team_size;
  }
  static int processors(spaces::SYCL const &space) {
    return sycl_device(space).get_info<sycl::info::device::max_compute_units>();
  }
  static std::size_t memory_bytes(spaces::SYCL const &space) {
    return sycl_device(space).get_info<sycl::info::device::global_mem_size>();
  }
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
