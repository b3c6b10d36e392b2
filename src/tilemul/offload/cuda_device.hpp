#pragma once

#include <tilemul/offload/copy_instance.hpp>
#include <tilemul/offload/cuda_stream.hpp>
#include <tilemul/offload/kokkos_parts.hpp>

#include <array>
#include <chrono>

namespace tilemul::detail::offload {

/// Kokkos::CudaSpace() would allocate on the default GPU, whichever the instance runs on.
inline Allocator allocator_on(int gpu) {
  auto const space = Kokkos::Tools::make_space_handle(Kokkos::CudaSpace::name());
  return {[=](std::size_t bytes) {
            void *const memory = cuda::allocate(gpu, bytes);
            Kokkos::Tools::allocateData(space, memory_label, memory, bytes);
            return memory;
          },
          [=](void *memory, std::size_t bytes) {
            Kokkos::Tools::deallocateData(space, memory_label, memory, bytes);
            cudaFree(memory);
          }};
}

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
    Memory memory{allocator<Kokkos::CudaHostPinnedSpace>(), allocator_on(gpu)};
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

  std::size_t default_budget() const { return usual_budget(cuda::describe(resources_.gpu).memory); }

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

  ParallelRegion staging_threads() override { return host_threads(); }

private:
  using Pinned = SpaceTraits<Kokkos::Cuda>::PinnedSpace;

  CudaStream &stream(Stream which) { return streams_[std::size_t(which)]; }

  /// For a trace, ties the GPU's clock to the host's.
  cudaEvent_t start(bool is_traced) {
    cuda::check(cudaSetDevice(space_.cuda_device()), "selecting the GPU");
    if (!is_traced)
      return nullptr;
    // If the thread is descheduled before it reads its clock, the GPU's times all come out late,
    // and a download may seem to end before it starts. So a slow reading is taken again.
    constexpr std::chrono::microseconds longest_reading{40};
    constexpr int most_readings = 4;
    for (int readings = 1;; ++readings) {
      Clock::time_point const before = Clock::now();
      cudaEvent_t event = resources_.events.record(space_.cuda_stream());
      cuda::check(cudaEventSynchronize(event), "reading the GPU's clock");
      started_ = Clock::now();
      if (started_ - before <= longest_reading || readings == most_readings)
        return event;
      resources_.events.give_back(event);
    }
  }

  Kokkos::Cuda const &space_;
  Resources &resources_;
  Clock::time_point started_;
  cudaEvent_t origin_;
  std::array<CudaStream, 3> streams_;
};

} // namespace tilemul::detail::offload
