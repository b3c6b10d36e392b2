#pragma once

// Device memory for the work that is queued on an instance during the life of a Workspace.

#include <tilemul/detail/spaces.hpp>
#include <tilemul/dispatch/resource_pool.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/cuda/dispatch.hpp>
#include <tilemul/cuda/runtime.hpp>
#endif

#include <cstddef>
#include <new>
#include <stdexcept>

namespace tilemul::detail::thin {

/// Kokkos has no memory that is freed in stream order, so this waits for the work before another
/// call may use the memory. Throws std::bad_alloc if there is none.
template <class Space>
class Workspace {
  struct Buffer {
    Kokkos::View<char *, typename Space::memory_space> bytes;

    explicit Buffer(Space const & /*space*/) {}
    bool serves(Space const & /*space*/) const { return true; }
  };
  using Pool = ResourcePool<Buffer>;

public:
  Workspace(std::size_t bytes, Space const &space) try : space_(space) {
    if (bytes == 0)
      return;
    lease_ = Pool::instance().acquire(space);
    if (auto &memory = lease_.front().bytes; memory.size() < bytes)
      memory = decltype(Buffer::bytes)(
          Kokkos::view_alloc(Kokkos::WithoutInitializing, "tilemul::workspace"), bytes);
  } catch (std::runtime_error const &) {
    throw std::bad_alloc();
  }

  ~Workspace() {
    if (lease_.empty())
      return;
    space_.fence();
    Pool::instance().release(lease_);
  }

  Workspace(Workspace const &) = delete;
  Workspace &operator=(Workspace const &) = delete;

  void *data() const { return lease_.empty() ? nullptr : lease_.front().bytes.data(); }

private:
  Space const &space_;
  typename Pool::Lease lease_;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Workspace<Kokkos::Cuda> {
public:
  Workspace(std::size_t bytes, Kokkos::Cuda const &space)
      : memory_(bytes, {space.cuda_stream(), space.cuda_device()}) {
    cuda::release_workspace_at_finalize();
  }

  void *data() const { return memory_.at<char>(0); }

private:
  cuda::Workspace memory_;
};
#endif

} // namespace tilemul::detail::thin
