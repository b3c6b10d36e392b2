#pragma once

#include <tilemul/core/config.hpp>
#include <tilemul/core/index.hpp>
#include <tilemul/cuda/ptx/launch_order.cuh>
#include <tilemul/cuda/runtime.hpp>

#include <atomic>
#include <cstdint>

namespace tilemul::detail::cuda {

/// A kernel gets more than 48 KiB of shared memory only if it asks, once per GPU.
template <auto Kernel>
void allow_shared_memory(std::size_t bytes, int device) {
  static std::atomic<std::uint64_t> allowed_on{0};
  std::uint64_t const bit = device < 64 ? std::uint64_t{1} << device : 0;
  if (bytes == 0 || (allowed_on & bit) != 0)
    return;
  check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)),
        "reserving shared memory");
  allowed_on |= bit;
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
