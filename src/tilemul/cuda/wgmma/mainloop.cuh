#pragma once

// A consumer's main loop, for the paths that leave their sums to the tensor cores.

#include <tilemul/cuda/wgmma/kernel.cuh>

namespace tilemul::detail::cuda {

inline constexpr int product_bytes = 32; // of a slab's row, which one instruction reads

/// Calls multiply(a, b, product) for each instruction of the next `steps` stages.
template <class Sums, class Multiply>
__device__ void multiply_stages(Consumer &consumer, int steps, Sums &sums,
                                Multiply const &multiply) {
  ptx::pin(sums.fragments[0]);
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    auto const [a, b] = consumer.acquire();
    ptx::wgmma_fence();
#pragma unroll
    for (int product = 0; product < wg::slab_row_bytes / product_bytes; ++product)
      multiply(a, b, product);
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>(); // this step's products stay in flight
    if (step > 0)
      consumer.release();
  }
  ptx::wgmma_wait<0>();
  ptx::pin(sums.fragments[0]);
  consumer.release();
}

using ByteSums = ConsumerSums<std::uint32_t>;

/// On the INT8 tensor cores. The sums wrap.
template <bool SignedA, bool SignedB>
__device__ void multiply_bytes(Consumer &consumer, int steps, ByteSums &sums) {
  multiply_stages(consumer, steps, sums, [&](auto a, auto b, int product) {
    ptx::wgmma_bytes<SignedA, SignedB>(sums.fragments[0], a + product * product_bytes,
                                       b + product * product_bytes);
  });
}

} // namespace tilemul::detail::cuda
