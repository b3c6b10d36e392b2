#pragma once

// What every execution space's Device takes from the host: memory and threads.

#include <tilemul/offload/device.hpp>

#include <Kokkos_Core.hpp>

#include <exception>
#include <new>

namespace tilemul::detail::offload {

/// Not Views, whose allocation and release fence every instance.
template <class MemorySpace>
Allocator allocator() {
  return {[](std::size_t bytes) -> void * {
            try {
              return MemorySpace().allocate("tilemul::offload", bytes);
            } catch (std::exception const &) { // its type depends on the version of Kokkos
              throw std::bad_alloc();
            }
          },
          [](void *memory, std::size_t bytes) {
            MemorySpace().deallocate("tilemul::offload", memory, bytes);
          }};
}

/// OpenMP itself, because Kokkos 3 lets only its first thread launch on the host.
/// It is all threads or one: a change in their number makes libgomp start new ones.
inline void share_among_threads(Index count, std::function<void(Index)> const &work) {
#ifdef KOKKOS_ENABLE_OPENMP
  constexpr Index worth_waking = 4;
  if (count >= worth_waking) {
#pragma omp parallel for schedule(guided)
    for (Index item = 0; item < count; ++item)
      work(item);
    return;
  }
#endif
  for (Index item = 0; item < count; ++item)
    work(item);
}

} // namespace tilemul::detail::offload
