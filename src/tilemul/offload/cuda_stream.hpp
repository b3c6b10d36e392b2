#pragma once

#include <tilemul/cuda/runtime.hpp>
#include <tilemul/offload/device.hpp>

#include <deque>
#include <vector>

namespace tilemul::detail::offload {

/// CUDA events, kept for reuse.
class EventPool {
public:
  EventPool() = default;
  ~EventPool() {
    for (cudaEvent_t event : idle_)
      cudaEventDestroy(event);
  }
  EventPool(EventPool const &) = delete;
  EventPool &operator=(EventPool const &) = delete;

  cudaEvent_t record(cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    if (idle_.empty()) {
      cuda::check(cudaEventCreate(&event), "creating an event");
    } else {
      event = idle_.back();
      idle_.pop_back();
    }
    cuda::check(cudaEventRecord(event, stream), "recording an event");
    return event;
  }

  void give_back(cudaEvent_t event) { idle_.push_back(event); }

private:
  std::vector<cudaEvent_t> idle_;
};

/// A CUDA stream and its events, which are numbered in the order of recording. This calls
/// CUDA directly, because Kokkos has no way for one instance to wait for another.
class CudaStream {
public:
  /// Events are timed from `origin`. If it is null, they are not timed.
  CudaStream(cudaStream_t stream, EventPool &events, cudaEvent_t origin)
      : stream_(stream), events_(events), origin_(origin) {}
  ~CudaStream() {
    for (cudaEvent_t event : pending_)
      events_.give_back(event);
  }
  CudaStream(CudaStream const &) = delete;
  CudaStream &operator=(CudaStream const &) = delete;

  std::size_t record() {
    pending_.push_back(events_.record(stream_));
    is_complete(completed_); // returns completed events to the pool, which keeps it small
    return completed_ + pending_.size() - 1;
  }

  void wait(CudaStream const &other, std::size_t number) const {
    if (number >= other.completed_)
      cuda::check(cudaStreamWaitEvent(stream_, other.pending_[number - other.completed_], 0),
                  "ordering streams");
  }

  bool is_complete(std::size_t number) {
    while (completed_ <= number) {
      cudaError_t const status = cudaEventQuery(pending_.front());
      if (status == cudaErrorNotReady)
        return false;
      cuda::check(status, "running on the GPU");
      if (origin_ != nullptr)
        cuda::check(cudaEventElapsedTime(&milliseconds_.emplace_back(), origin_, pending_.front()),
                    "timing a task");
      events_.give_back(pending_.front());
      pending_.pop_front();
      ++completed_;
    }
    return true;
  }

  Clock::duration time(std::size_t number) {
    is_complete(number);
    return std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double, std::milli>(milliseconds_.at(number)));
  }

  void synchronize() const noexcept { cudaStreamSynchronize(stream_); }

private:
  cudaStream_t stream_;
  EventPool &events_;
  cudaEvent_t origin_;
  std::size_t completed_ = 0;
  std::deque<cudaEvent_t> pending_;
  std::vector<float> milliseconds_;
};

} // namespace tilemul::detail::offload
