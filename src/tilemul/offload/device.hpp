#pragma once

// The interface between the pipeline and an execution space, modelled on CUDA's streams
// and events. It lets the pipeline compile without Kokkos, and be tested without a GPU.

#include <tilemul/core/problem.hpp>
#include <tilemul/offload/memory.hpp>
#include <tilemul/offload/thread_pool.hpp>
#include <tilemul/plan.hpp>

#include <chrono>
#include <functional>

namespace tilemul::detail::offload {

using Clock = std::chrono::steady_clock;

/// A queue whose work runs in order, and alongside the other queues' work.
enum class Stream { upload, kernel, download };

/// A point in a stream. It is complete once all work queued before it has ended.
struct Event {
  Stream stream;
  std::size_t number;
};

class Device {
public:
  virtual Memory &memory() = 0;

  /// Queues a copy from staging memory to the device (upload), or back (download).
  virtual void copy(Stream stream, void *to, void const *from, std::size_t bytes) = 0;

  virtual Event record(Stream stream) = 0;

  /// Makes the stream's later work wait until the event is complete. The host does not wait.
  virtual void wait(Stream stream, Event event) = 0;

  virtual bool is_complete(Event event) = 0;

  /// When an event completed. It is called only in a traced call, after synchronize().
  virtual Clock::time_point time(Event event) = 0;

  /// Waits for all streams.
  virtual void synchronize() noexcept = 0;

  /// The host threads that copy to and from staging memory. Empty if the caller must do it alone.
  virtual ParallelRegion staging_threads() = 0;

protected:
  ~Device() = default;
};

/// Queues a product of tiles in the kernel stream, using at most `workspace` bytes of extra memory.
template <class T>
using Launcher = std::function<Plan(Problem<T> const &, std::size_t workspace)>;

} // namespace tilemul::detail::offload
