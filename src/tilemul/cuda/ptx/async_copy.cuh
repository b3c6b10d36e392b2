#pragma once

// Copies from global to shared memory that bypass the registers.

#include <cstdint>

namespace tilemul::detail::cuda::ptx {

/// A byte offset into shared memory, which is how PTX addresses it.
using SharedAddress = std::uint32_t;

__device__ inline SharedAddress shared_address(void const *pointer) {
  return static_cast<SharedAddress>(__cvta_generic_to_shared(pointer));
}

/// Reads the first `valid_bytes` of `Bytes`, which may be none, and writes zeros for the rest.
/// The L2 cache fetches the next line too, which memory delivers almost for free.
template <int Bytes, bool ThroughL1>
__device__ void copy_async(SharedAddress to, void const *from, int valid_bytes) {
  if constexpr (Bytes == 16 && !ThroughL1) // only this size may skip the L1 cache
    asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                 "r"(valid_bytes)
                 : "memory");
  else
    asm volatile("cp.async.ca.shared.global.L2::256B [%0], [%1], %2, %3;" ::"r"(to), "l"(from),
                 "n"(Bytes), "r"(valid_bytes)
                 : "memory");
}

/// The same for a copy that is valid in whole or not at all. It takes fewer instructions and
/// registers, and goes through the L1 cache.
template <int Bytes>
__device__ void copy_async_if(bool is_valid, SharedAddress to, void const *from) {
  asm volatile("{ .reg .pred ignore;\n"
               "setp.eq.b32 ignore, %3, 0;\n"
               "cp.async.ca.shared.global.L2::256B [%0], [%1], %2, ignore; }" ::"r"(to),
               "l"(from), "n"(Bytes), "r"(int{is_valid})
               : "memory");
}

/// Starts to read the 16-byte chunks that lie within a range into the L2 cache. Before Hopper it
/// does nothing.
__device__ inline void prefetch_to_l2([[maybe_unused]] void const *begin,
                                      [[maybe_unused]] void const *end) {
#if __CUDA_ARCH__ >= 900
  constexpr std::uintptr_t chunk = 16;
  std::uintptr_t const first = (reinterpret_cast<std::uintptr_t>(begin) + chunk - 1) & -chunk;
  std::uintptr_t const last = reinterpret_cast<std::uintptr_t>(end) & -chunk;
  if (first < last)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                 "r"(static_cast<std::uint32_t>(last - first)));
#endif
}

/// Closes a group of this thread's copies.
__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits until at most `Pending` of this thread's groups are unfinished.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

} // namespace tilemul::detail::cuda::ptx
