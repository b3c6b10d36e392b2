#pragma once

#include <tilemul/cuda/wgmma/kernel.cuh>

namespace tilemul::detail::cuda {

using ByteSums = ConsumerSums<std::uint32_t>;

/// A consumer's main loop on the INT8 tensor cores, for so many stages. The sums wrap.
template <bool SignedA, bool SignedB>
__device__ void multiply_bytes(Consumer &consumer, int steps, ByteSums &sums) {
  constexpr int product_bytes = 32;
  ptx::pin(sums.fragments[0]);
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    auto const [a, b] = consumer.acquire();
    ptx::wgmma_fence();
#pragma unroll
    for (int byte = 0; byte < wg::slab_row_bytes; byte += product_bytes)
      ptx::wgmma_bytes<SignedA, SignedB>(sums.fragments[0], a + byte, b + byte);
    ptx::wgmma_commit();
    ptx::wgmma_wait<1>(); // this step's products stay in flight
    if (step > 0)
      consumer.release();
  }
  ptx::wgmma_wait<0>();
  ptx::pin(sums.fragments[0]);
  consumer.release();
}

} // namespace tilemul::detail::cuda
