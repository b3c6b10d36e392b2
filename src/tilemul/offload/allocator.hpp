#pragma once

#include <tilemul/detail/spaces.hpp>
#include <tilemul/offload/memory.hpp>

#include <Kokkos_Core.hpp>

#include <exception>
#include <new>

namespace tilemul::detail::offload {

/// Allocates raw memory, because creating or freeing a View fences every execution space instance.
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

template <class Space>
Memory memory_for() {
  return {allocator<typename SpaceTraits<Space>::PinnedSpace>(),
          allocator<typename Space::memory_space>()};
}

} // namespace tilemul::detail::offload
