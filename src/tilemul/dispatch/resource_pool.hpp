#pragma once

#include <tilemul/detail/kokkos_hooks.hpp>

#include <list>
#include <mutex>

namespace tilemul::detail {

/// Keeps the streams and memory of finished calls for later ones, until Kokkos is finalized.
/// It holds as many sets of them as calls have run at once.
template <class Resources>
class ResourcePool {
public:
  /// One set. It is a list so that it can move in and out of the pool without being copied.
  using Lease = std::list<Resources>;

  /// Never destroyed, because Kokkos may be finalized from an exit handler.
  static ResourcePool &instance() {
    static auto *const pool = new ResourcePool;
    return *pool;
  }

  template <class Space>
  Lease acquire(Space const &space) {
    std::lock_guard<std::mutex> const lock(mutex_);
    Lease lease;
    for (auto each = idle_.begin(); each != idle_.end(); ++each)
      if (each->serves(space)) {
        lease.splice(lease.end(), idle_, each);
        return lease;
      }
    lease.emplace_back(space);
    return lease;
  }

  void release(Lease &lease) {
    std::lock_guard<std::mutex> const lock(mutex_);
    idle_.splice(idle_.begin(), lease);
  }

private:
  ResourcePool() {
    at_finalize([this] { idle_.clear(); });
  }

  std::mutex mutex_;
  Lease idle_;
};

} // namespace tilemul::detail
