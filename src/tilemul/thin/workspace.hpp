#pragma once

// Device memory for the work that is queued on an instance during the life of a Workspace.

#include <tilemul/detail/spaces.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/cuda/dispatch.hpp>
#include <tilemul/cuda/runtime.hpp>
#endif

#include <cstddef>
#include <new>
#include <stdexcept>
#include <string>

namespace tilemul::detail::thin {

/// Kokkos has no memory that is freed in stream order, so this waits for the work before it frees
/// its own. Throws std::bad_alloc if there is none.
template <class Space>
class Workspace {
  using Bytes = Kokkos::View<char *, typename Space::memory_space>;

public:
  Workspace(std::size_t bytes, Space const &space) try : space_(space) {
    if (bytes > 0)
      memory_ = Bytes(
          Kokkos::view_alloc(space, Kokkos::WithoutInitializing, std::string("tilemul::workspace")),
          bytes);
  } catch (std::runtime_error const &) {
    throw std::bad_alloc();
  }

  ~Workspace() {
    if (data() != nullptr)
      space_.fence();
  }

  Workspace(Workspace const &) = delete;
  Workspace &operator=(Workspace const &) = delete;

  void *data() const { return memory_.data(); }

private:
  Space const &space_;
  Bytes memory_;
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
