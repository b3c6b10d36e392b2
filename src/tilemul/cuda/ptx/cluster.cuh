#pragma once

// Hopper's thread-block clusters, bulk copies (TMA), and the barriers in shared
// memory that count both threads and bytes.

#include <tilemul/cuda/ptx/async_copy.cuh>
#include <tilemul/cuda/ptx/sm90a.cuh>

namespace tilemul::detail::cuda::ptx {

__device__ inline void cluster_sync() {
  asm volatile("barrier.cluster.arrive;\n"
               "barrier.cluster.wait;" ::
                   : "memory");
}

/// A phase ends when all have arrived and all expected bytes have landed.
class Barrier {
public:
  /// A cluster_sync must follow before anyone uses the barrier.
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;\n"
                 "fence.mbarrier_init.release.cluster;" ::"r"(address()),
                 "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive_and_expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  /// Arrives at this barrier's twin in the cluster's block of that rank.
  __device__ void arrive_at(int rank) {
    asm volatile("{ .reg .b32 twin;\n"
                 "  mapa.shared::cluster.u32 twin, %0, %1;\n"
                 "  mbarrier.arrive.shared::cluster.b64 _, [twin]; }" ::"r"(address()),
                 "r"(rank)
                 : "memory");
  }

  /// Waits for the end of the latest phase of that parity. A new barrier has
  /// just ended an odd one.
  __device__ void wait(int parity) {
    asm volatile("{ .reg .pred ended;\n"
                 "  again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n"
                 "  @!ended bra again; }" ::"r"(address()),
                 "r"(parity)
                 : "memory");
  }

  __device__ SharedAddress address() const { return shared_address(&state_); }

private:
  std::uint64_t state_;
};

/// The mask of a multicast to the first `Blocks` blocks of the cluster.
template <int Blocks>
inline constexpr std::uint16_t first_blocks = (1 << Blocks) - 1;

/// Copies contiguous bytes, and counts them on `landed`. For several Blocks, one read goes to the
/// same place in each.
template <int Blocks>
__device__ void bulk_copy(SharedAddress to, void const *from, int bytes, Barrier &landed) {
  if constexpr (Blocks == 1)
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(landed.address())
                 : "memory");
  else
    TILEMUL_SM90A_ASM("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                      ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(to),
                      "l"(from), "r"(bytes), "r"(landed.address()), "h"(first_blocks<Blocks>)
                      : "memory");
}

/// The same for the box of a tensor map that has that corner.
template <int Blocks>
__device__ void tensor_copy(SharedAddress to, void const *map, int3 corner, Barrier &landed) {
  if constexpr (Blocks == 1)
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(landed.address())
                 : "memory");
  else
    TILEMUL_SM90A_ASM("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
                      "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(landed.address()),
                      "h"(first_blocks<Blocks>)
                      : "memory");
}

} // namespace tilemul::detail::cuda::ptx
