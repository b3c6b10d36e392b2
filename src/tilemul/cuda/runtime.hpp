#pragma once

// The library's dealings with the CUDA runtime.

#include <tilemul/cuda/plan/device.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>

namespace tilemul::detail::cuda {

struct Stream {
  cudaStream_t handle;
  int device;
};

/// Throws std::runtime_error, naming `action`, unless the status is success.
void check(cudaError_t status, char const *action);

Device const &describe(int device);

bool is_capturing(cudaStream_t stream);

/// Leaves to the L1 cache all of the memory that a kernel's resident blocks do not need as shared
/// memory. That is CUDA's default, but Kokkos 3 makes the whole GPU prefer shared memory.
void fit_shared_memory_carveout(void const *kernel, int threads, std::size_t shared_bytes,
                                int device);

/// A function of the driver's API, as CUDA 12.0 declares it.
void *driver_function(char const *name);

/// cudaMalloc on that GPU. Throws std::bad_alloc if it has too little memory.
void *allocate(int device, std::size_t bytes);

/// Device memory for the work queued on a stream during this object's life.
///
/// It comes from a pool and returns to it in stream order. Calls on one stream
/// therefore reuse the same memory, and calls on different streams never share
/// any, with no fence in either case. Throws std::bad_alloc if there is none.
class Workspace {
public:
  Workspace(std::size_t bytes, Stream const &stream);
  ~Workspace();
  Workspace(Workspace const &) = delete;
  Workspace &operator=(Workspace const &) = delete;

  template <class T>
  T *at(std::size_t byte_offset) const {
    return reinterpret_cast<T *>(static_cast<char *>(memory_) + byte_offset);
  }

private:
  void *memory_ = nullptr;
  cudaStream_t stream_;
};

/// The bytes that the pools hold, in use or not.
std::size_t reserved_workspace();

/// Returns the pools' memory to the driver.
void release_workspace();

} // namespace tilemul::detail::cuda
