#pragma once

// The host threads that copy to and from the staging buffers during one call. With a
// parallel region for each chunk they would idle at its barrier, and while the caller
// talks to the device. So one region lasts the whole call, and its threads take tasks
// from a queue. Idle threads spin, unless other work is competing for the CPUs.

#include <tilemul/core/index.hpp>

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace tilemul::detail::offload {

/// A parallel loop: work(0) to work(count − 1), in any order. `work` must not throw.
struct PoolTask {
  Index count = 0;
  std::function<void(Index)> work;
};

/// Calls body(thread, threads) on every thread of a parallel region. The caller is thread 0.
using ParallelRegion = std::function<void(std::function<void(int, int)> const &body)>;

/// Only the producer, the thread that calls run(), may use the public members.
class ThreadPool {
public:
  /// Calls `producer` on this thread, while the region's other threads work on the tasks
  /// that it submits. If `region` is empty, submit() does the work itself.
  static void run(ParallelRegion const &region, std::function<void(ThreadPool &)> const &producer);

  bool has_room() const { return submitted_ / slices - retired_ < Index(queue_.size()); }
  void submit(PoolTask task);

  /// If the oldest task has finished, removes it from the queue and returns true.
  bool retire();

  /// Runs one slice of a task, or backs off briefly if there is none.
  void help();

private:
  static constexpr Index slices = 32; // per task; a thread takes one slice at a time
  static constexpr std::size_t cache_line = 64;

  struct alignas(cache_line) Entry {
    PoolTask task;
    std::atomic<Index> slices_left{0};
  };

  bool run_slice();
  void run_worker();
  void block_until_needed();
  void wake_workers();
  Entry &entry(Index task) { return queue_[task % queue_.size()]; }

  std::array<Entry, 3> queue_; // short, so that an upload never waits long behind downloads
  alignas(cache_line) std::atomic<Index> submitted_{0}; // in slices
  alignas(cache_line) std::atomic<Index> taken_{0};     // in slices
  alignas(cache_line) std::atomic<bool> is_stopping_{false};
  std::atomic<int> blocked_workers_{0};
  std::mutex mutex_;
  std::condition_variable is_needed_;
  int idle_polls_ = 0; // by the producer, since it last had work
  Index retired_ = 0;  // in tasks
  bool is_serial_ = true;
};

} // namespace tilemul::detail::offload
