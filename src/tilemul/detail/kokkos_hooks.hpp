#pragma once

// What the library tells Kokkos, and its Tools, about work and memory that Kokkos does not see.

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

namespace tilemul::detail {

/// Kokkos::push_finalize_hook has no lock, and first calls may come from several threads at once.
inline void at_finalize(std::function<void()> const &hook) {
  static std::mutex mutex;
  std::lock_guard<std::mutex> const lock(mutex);
  Kokkos::push_finalize_hook(hook);
}

/// Shows Kokkos Tools a kernel that Kokkos did not launch.
class ScopedKernel {
public:
  template <class Space>
  ScopedKernel(Space const &space, std::string const &label) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &id_);
  }
  ~ScopedKernel() { Kokkos::Tools::endParallelFor(id_); }
  ScopedKernel(ScopedKernel const &) = delete;
  ScopedKernel &operator=(ScopedKernel const &) = delete;

private:
  std::uint64_t id_ = 0;
};

} // namespace tilemul::detail
