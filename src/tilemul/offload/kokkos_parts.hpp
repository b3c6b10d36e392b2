#pragma once

// What every device takes from Kokkos: memory, copies and the host's threads.

#include <tilemul/detail/spaces.hpp>
#include <tilemul/offload/memory.hpp>
#include <tilemul/offload/thread_pool.hpp>

#include <Kokkos_Core.hpp>

#include <exception>
#include <new>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace tilemul::detail::offload {

/// What Kokkos Tools call the offload path's memory.
inline constexpr char const *memory_label = "tilemul::offload";

/// Allocates raw memory, because creating or freeing a View fences every execution space instance.
template <class MemorySpace>
Allocator allocator() {
  return {[](std::size_t bytes) -> void * {
            try {
              return MemorySpace().allocate(memory_label, bytes);
            } catch (std::exception const &) { // its type depends on the version of Kokkos
              throw std::bad_alloc();
            }
          },
          [](void *memory, std::size_t bytes) {
            MemorySpace().deallocate(memory_label, memory, bytes);
          }};
}

/// A share of all of a GPU's memory, not of what is free now, so that the same call gives the
/// same bits.
inline std::size_t usual_budget(std::size_t memory_bytes) { return memory_bytes / 4 * 3; }

template <class To, class From, class Space>
void deep_copy_bytes(Space const &space, void *to, void const *from, std::size_t bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  Kokkos::deep_copy(
      space, Kokkos::View<char *, To, Unmanaged>(static_cast<char *>(to), bytes),
      Kokkos::View<char const *, From, Unmanaged>(static_cast<char const *>(from), bytes));
}

/// OpenMP itself, because Kokkos 3 lets only its first thread launch on the host.
inline ParallelRegion host_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  return [](std::function<void(int, int)> const &body) {
#pragma omp parallel
    body(omp_get_thread_num(), omp_get_num_threads());
  };
#else
  return {};
#endif
}

} // namespace tilemul::detail::offload
