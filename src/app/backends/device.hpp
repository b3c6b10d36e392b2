#pragma once

// What Kokkos does not tell about a device. Each kind of GPU needs its own overloads.

#include <app/compute/backend.hpp>
#include <app/machine/memory.hpp>
#include <app/support/errors.hpp>
#include <app/support/stopwatch.hpp>
#include <tilemul/detail/spaces.hpp>

#include <KokkosKernels_config.h>
#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <app/backends/tensor_spin.hpp>
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <cublas_v2.h>
#endif

#include <cstring>
#include <optional>
#include <string>

namespace tilemul::app {

template <class Space>
using IfHost = std::enable_if_t<detail::is_host_space<Space>, int>;

/// Throws EnvironmentError where Kokkos::initialize would abort.
template <class Space>
void require_device(detail::SpaceTag<Space> /*space*/) {}

template <class Space, IfHost<Space> = 0>
std::optional<Gpu> describe_gpu(Space const & /*space*/) {
  return std::nullopt;
}

template <class Space, IfHost<Space> = 0>
std::size_t free_memory(Space const & /*space*/) {
  return available_host_memory().bytes;
}

template <class Space>
void forget_failed_allocation(Space const & /*space*/) {}

template <class Space>
Spin spin_tensor_cores_of(Space const & /*space*/, Units /*units*/, Index /*steps*/) {
  return {};
}

#ifdef KOKKOS_ENABLE_CUDA

inline void require_device(detail::SpaceTag<Kokkos::Cuda> /*space*/) {
  int count = 0;
  cudaError_t const status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0)
    throw EnvironmentError(std::string("this is the Cuda build, and it finds no GPU (") +
                           cudaGetErrorString(status) +
                           "): on this machine use the host build, TILEMUL_BUILD=host scripts/run");
  // Kokkos has not chosen its GPU yet, so any that fits will do.
  cudaDeviceProp device{};
  for (int gpu = 0; gpu < count; ++gpu)
    if (cudaGetDeviceProperties(&device, gpu) == cudaSuccess &&
        detail::kokkos_runs_on(TILEMUL_CUDA_ARCH, 10 * device.major + device.minor))
      return;
  throw EnvironmentError(
      "this build is for compute capability " + std::to_string(TILEMUL_CUDA_ARCH) +
      ", and its Kokkos does not run on the " + device.name +
      ": build again with TILEMUL_CUDA_ARCH=" + std::to_string(10 * device.major + device.minor));
}

/// As NVML writes it. CUDA marks a MIG slice only in its name, as in "NVIDIA A100 MIG 1g.5gb".
inline std::string uuid_text(cudaDeviceProp const &device) {
  constexpr char const *digits = "0123456789abcdef";
  std::string text = std::strstr(device.name, " MIG ") != nullptr ? "MIG" : "GPU";
  for (int at = 0; at < 16; ++at) {
    if (at == 0 || at == 4 || at == 6 || at == 8 || at == 10)
      text += '-';
    auto const byte = static_cast<unsigned char>(device.uuid.bytes[at]);
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

inline std::string cublas_version() {
  std::string version;
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  for (libraryPropertyType const part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    cublasGetProperty(part, &number);
    version.append(version.empty() ? "" : ".").append(std::to_string(number));
  }
#endif
  return version;
}

/// Asks about the device that the instance runs on, whichever number it has.
inline std::optional<Gpu> describe_gpu(Kokkos::Cuda const &space) {
  cudaDeviceProp device{};
  int runtime = 0;
  cudaGetDeviceProperties(&device, space.cuda_device());
  cudaRuntimeGetVersion(&runtime);
  return Gpu{device.name,
             uuid_text(device),
             std::to_string(device.major) + "." + std::to_string(device.minor),
             std::to_string(runtime / 1000) + "." + std::to_string(runtime % 1000 / 10),
             cublas_version(),
             device.totalGlobalMem,
             static_cast<std::size_t>(device.l2CacheSize)};
}

inline std::size_t free_memory(Kokkos::Cuda const &space) {
  std::size_t free = 0;
  std::size_t total = 0;
  cudaSetDevice(space.cuda_device());
  cudaMemGetInfo(&free, &total);
  return free;
}

/// Clears CUDA's last error, which the next launch would otherwise report as its own.
inline void forget_failed_allocation(Kokkos::Cuda const & /*space*/) { cudaGetLastError(); }

inline Spin spin_tensor_cores_of(Kokkos::Cuda const &space, Units units, Index steps) {
  Stopwatch const watch;
  double const operations =
      launch_tensor_spin(space.cuda_stream(), space.cuda_device(), units, steps);
  space.fence();
  return {operations, watch.seconds()};
}

#endif

#ifdef KOKKOS_ENABLE_HIP

inline void require_device(detail::SpaceTag<detail::spaces::HIP> /*space*/) {
  int count = 0;
  hipError_t const status = hipGetDeviceCount(&count);
  if (status != hipSuccess || count == 0)
    throw EnvironmentError(std::string("this is the HIP build, and it finds no GPU (") +
                           hipGetErrorString(status) + ")");
}

inline std::optional<Gpu> describe_gpu(detail::spaces::HIP const &space) {
  hipDeviceProp_t const &device = space.hip_device_prop();
  Gpu gpu;
  gpu.name = device.name;
  gpu.capability = device.gcnArchName;
  gpu.memory = device.totalGlobalMem;
  gpu.cache = device.l2CacheSize;
  return gpu;
}

inline std::size_t free_memory(detail::spaces::HIP const & /*space*/) {
  std::size_t free = 0;
  std::size_t total = 0;
  return hipMemGetInfo(&free, &total) == hipSuccess ? free : 0;
}

inline void forget_failed_allocation(detail::spaces::HIP const & /*space*/) {
  static_cast<void>(hipGetLastError());
}

#endif

#ifdef KOKKOS_ENABLE_SYCL

inline std::optional<Gpu> describe_gpu(detail::spaces::SYCL const &space) {
  sycl::device const device = detail::sycl_device(space);
  Gpu gpu;
  gpu.name = device.get_info<sycl::info::device::name>();
  gpu.memory = device.get_info<sycl::info::device::global_mem_size>();
  gpu.cache = device.get_info<sycl::info::device::global_mem_cache_size>();
  return gpu;
}

/// SYCL does not say how much of it is free.
inline std::size_t free_memory(detail::spaces::SYCL const &space) {
  return detail::SpaceTraits<detail::spaces::SYCL>::memory_bytes(space);
}

#endif

} // namespace tilemul::app
