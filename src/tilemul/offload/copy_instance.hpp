#pragma once

#include <tilemul/cuda/runtime.hpp>
#include <tilemul/offload/kokkos_parts.hpp>

#include <Kokkos_Core.hpp>

#include <memory>
#include <optional>
#include <stdexcept>

namespace tilemul::detail::offload {

/// A Kokkos::Cuda instance for copies. It owns its stream, which is non-blocking so that
/// the copies do not wait for the default stream.
class CopyInstance {
public:
  explicit CopyInstance(int gpu) : stream_(new_stream(gpu)) {
    try {
      space_.emplace(stream());
    } catch (std::runtime_error const &) {
      // Kokkos 3 creates instances only on the thread that initialized it. On any other
      // thread, copy() uses the stream directly.
    }
  }

  cudaStream_t stream() const { return stream_.get(); }

  template <class To, class From>
  void copy(void *to, void const *from, std::size_t bytes) const {
    if (!space_)
      return cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
    deep_copy_bytes<To, From>(*space_, to, from, bytes);
  }

private:
  static cudaStream_t new_stream(int gpu) {
    cudaStream_t created = nullptr;
    cuda::check(cudaSetDevice(gpu), "selecting the GPU");
    cuda::check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "creating a stream");
    return created;
  }

  struct Destroy {
    void operator()(cudaStream_t owned) const { cudaStreamDestroy(owned); }
  };

  std::unique_ptr<CUstream_st, Destroy> stream_; // outlives the instance
  std::optional<Kokkos::Cuda> space_;
};

} // namespace tilemul::detail::offload
