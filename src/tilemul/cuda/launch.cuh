#pragma once

#include <tilemul/core/config.hpp>
#include <tilemul/core/index.hpp>
#include <tilemul/cuda/ptx/launch_order.cuh>
#include <tilemul/cuda/runtime.hpp>

#include <atomic>
#include <cstdint>

namespace tilemul::detail::cuda {

/// Calls `configure` unless it has already returned for that GPU. Each lambda has its own record.
template <class Configure>
void once_per_device(int device, Configure const &configure) {
  static std::atomic<std::uint64_t> done{0};
  std::uint64_t const bit = device < 64 ? std::uint64_t{1} << device : 0;
  if ((done & bit) != 0)
    return;
  configure();
  done |= bit;
}

/// A kernel gets more than 48 KiB of shared memory only if it asks.
template <auto Kernel>
void allow_shared_memory(std::size_t bytes, int device) {
  if (bytes > 0)
    once_per_device(device, [&] {
      check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(bytes)),
            "reserving shared memory");
    });
}

/// For a kernel whose reads pass through the L1 cache, which must hold all that are in flight.
/// `threads` and `shared_bytes` must be the same in every call.
template <auto Kernel>
void prefer_l1_cache(int threads, std::size_t shared_bytes, int device) {
  once_per_device(device, [&] {
    allow_shared_memory<Kernel>(shared_bytes, device);
    fit_shared_memory_carveout(reinterpret_cast<void const *>(Kernel), threads, shared_bytes,
                               device);
  });
}

template <auto Kernel, class... Arguments>
void launch(dim3 blocks, dim3 threads, std::size_t shared_bytes, Stream const &stream,
            Arguments const &...arguments) {
  allow_shared_memory<Kernel>(shared_bytes, stream.device);
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  // Before CUDA 12.3, a graph cannot capture such a launch.
  unsigned const attributes = TILEMUL_CUDA_ARCH >= 90 && TILEMUL_CUDA_VERSION >= 12030 ? 1 : 0;
  // Unlike <<< >>>, this tells its own failure from an earlier one of the caller's.
  cudaLaunchConfig_t const config{blocks,        threads,  shared_bytes,
                                  stream.handle, &overlap, attributes};
  check(cudaLaunchKernelEx(&config, Kernel, arguments...), "launching a kernel");
}

} // namespace tilemul::detail::cuda
