#pragma once

#include <tilemul/offload/allocator.hpp>
#include <tilemul/offload/copy_instance.hpp>
#include <tilemul/offload/cuda_stream.hpp>

#include <array>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace tilemul::detail::offload {

/// Kernels run on the caller's instance, and copies on two others.
class CudaDevice final : public Device {
public:
  struct Resources {
    explicit Resources(Kokkos::Cuda const &space)
        : gpu(space.cuda_device()), uploader(gpu), downloader(gpu) {}
    bool serves(Kokkos::Cuda const &space) const { return space.cuda_device() == gpu; }

    int gpu;
    CopyInstance uploader;
    CopyInstance downloader;
    EventPool events;
    Memory memory = memory_for<Kokkos::Cuda>();
  };

  CudaDevice(Kokkos::Cuda const &space, Resources &resources, bool is_traced)
      : space_(space), resources_(resources), origin_(start(is_traced)),
        streams_{CudaStream(resources.uploader.stream(), resources.events, origin_),
                 CudaStream(space.cuda_stream(), resources.events, origin_),
                 CudaStream(resources.downloader.stream(), resources.events, origin_)} {}
  ~CudaDevice() {
    if (origin_ != nullptr)
      resources_.events.give_back(origin_);
  }

  /// Not what is free now, so that the same call gives the same bits.
  std::size_t default_budget() const { return space_.cuda_device_prop().totalGlobalMem / 4 * 3; }

  Memory &memory() override { return resources_.memory; }

  void copy(Stream which, void *to, void const *from, std::size_t bytes) override {
    if (which == Stream::upload)
      resources_.uploader.copy<Kokkos::CudaSpace, Pinned>(to, from, bytes);
    else
      resources_.downloader.copy<Pinned, Kokkos::CudaSpace>(to, from, bytes);
  }

  Event record(Stream which) override { return {which, stream(which).record()}; }
  void wait(Stream which, Event until) override {
    stream(which).wait(stream(until.stream), until.number);
  }
  bool is_complete(Event event) override { return stream(event.stream).is_complete(event.number); }
  Clock::time_point time(Event event) override {
    return started_ + stream(event.stream).time(event.number);
  }

  void synchronize() noexcept override {
    for (CudaStream const &each : streams_)
      each.synchronize();
  }

  /// OpenMP itself, because Kokkos 3 lets only its first thread launch on the host.
  ParallelRegion staging_threads() override {
#ifdef KOKKOS_ENABLE_OPENMP
    return [](std::function<void(int, int)> const &body) {
#pragma omp parallel
      body(omp_get_thread_num(), omp_get_num_threads());
    };
#else
    return {};
#endif
  }

private:
  using Pinned = SpaceTraits<Kokkos::Cuda>::PinnedSpace;

  CudaStream &stream(Stream which) { return streams_[std::size_t(which)]; }

  /// For a trace, ties the GPU's clock to the host's.
  cudaEvent_t start(bool is_traced) {
    cuda::check(cudaSetDevice(space_.cuda_device()), "selecting the GPU");
    if (!is_traced)
      return nullptr;
    cudaEvent_t event = resources_.events.record(space_.cuda_stream());
    cuda::check(cudaEventSynchronize(event), "reading the GPU's clock");
    started_ = Clock::now();
    return event;
  }

  Kokkos::Cuda const &space_;
  Resources &resources_;
  Clock::time_point started_;
  cudaEvent_t origin_;
  std::array<CudaStream, 3> streams_;
};

} // namespace tilemul::detail::offload
