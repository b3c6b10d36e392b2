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

/// The marks of one stream. Kokkos has no way for one instance to wait for another.
class CudaLane {
public:
  /// Times count from the event `origin`, and are taken only if there is one.
  CudaLane(cudaStream_t stream, EventPool &events, cudaEvent_t origin)
      : stream_(stream), events_(events), origin_(origin) {}
  ~CudaLane() {
    for (cudaEvent_t event : pending_)
      events_.give_back(event);
  }
  CudaLane(CudaLane const &) = delete;
  CudaLane &operator=(CudaLane const &) = delete;

  std::size_t mark() {
    pending_.push_back(events_.record(stream_));
    has_passed(passed_); // so that few events are ever in use
    return passed_ + pending_.size() - 1;
  }

  void hold_until(CudaLane const &other, std::size_t mark) const {
    if (mark >= other.passed_)
      cuda::check(cudaStreamWaitEvent(stream_, other.pending_[mark - other.passed_], 0),
                  "ordering streams");
  }

  bool has_passed(std::size_t mark) {
    while (passed_ <= mark) {
      cudaError_t const status = cudaEventQuery(pending_.front());
      if (status == cudaErrorNotReady)
        return false;
      cuda::check(status, "running on the GPU");
      if (origin_ != nullptr)
        cuda::check(cudaEventElapsedTime(&milliseconds_.emplace_back(), origin_, pending_.front()),
                    "timing a task");
      events_.give_back(pending_.front());
      pending_.pop_front();
      ++passed_;
    }
    return true;
  }

  Clock::duration time(std::size_t mark) {
    has_passed(mark);
    return std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double, std::milli>(milliseconds_.at(mark)));
  }

  void drain() const noexcept { cudaStreamSynchronize(stream_); }

private:
  cudaStream_t stream_;
  EventPool &events_;
  cudaEvent_t origin_;
  std::size_t passed_ = 0;
  std::deque<cudaEvent_t> pending_;
  std::vector<float> milliseconds_;
};

} // namespace tilemul::detail::offload
