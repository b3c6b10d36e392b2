#pragma once

// The host threads that copy for one call. A parallel region for each chunk would
// leave them idle at its barrier, and while the caller talks to the device. So
// they stay for the whole call, and take errands from a queue.

#include <tilemul/core/index.hpp>

#include <array>
#include <atomic>
#include <functional>

namespace tilemul::detail::offload {

/// work(0) to work(count − 1), in any order. They do not throw.
struct Errand {
  Index count = 0;
  std::function<void(Index)> work;
};

/// Calls body(thread, threads) on each of some threads. The caller is thread 0.
using Threads = std::function<void(std::function<void(int, int)> const &body)>;

/// Only the thread that leads may call these.
class Crew {
public:
  /// Calls `lead` on this thread, while the others serve it. Without `threads` it is alone.
  static void assemble(Threads const &threads, std::function<void(Crew &)> const &lead);

  bool has_room() const { return posted_ / shares - retired_ < Index(queue_.size()); }
  void post(Errand errand);

  /// If the oldest errand is done, forgets it and says so.
  bool retire();

  /// Does a little of the work, or waits a moment if none is left.
  void help();

private:
  static constexpr Index shares = 32; // of each errand, however long
  static constexpr std::size_t cache_line = 64;

  struct alignas(cache_line) Entry {
    Errand errand;
    std::atomic<Index> shares_left{0};
  };

  bool do_share();
  void serve();
  Entry &entry(Index errand) { return queue_[errand % queue_.size()]; }

  std::array<Entry, 3> queue_; // short, so that an upload never waits long behind downloads
  alignas(cache_line) std::atomic<Index> posted_{0}; // these two count shares
  alignas(cache_line) std::atomic<Index> taken_{0};
  alignas(cache_line) std::atomic<bool> is_dismissed_{false};
  Index retired_ = 0;
  bool is_alone_ = true;
};

} // namespace tilemul::detail::offload
