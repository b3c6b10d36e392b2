#pragma once

// What the pipeline needs of an execution space. It keeps the pipeline plain C++.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/offload/crew.hpp>
#include <tilemul/offload/memory.hpp>

#include <chrono>
#include <functional>

namespace tilemul::detail::offload {

using Clock = std::chrono::steady_clock;

/// A queue whose work runs in order, and alongside the other queues' work.
enum class Lane { upload, kernel, download };

/// A point in a lane, which has passed once all work queued before it has ended.
struct Mark {
  Lane lane;
  std::size_t number;
};

class Device {
public:
  virtual Memory &memory() = 0;

  /// Queues a copy from staging memory to the device, or back, as the lane says.
  virtual void copy(Lane lane, void *to, void const *from, std::size_t bytes) = 0;

  virtual Mark mark(Lane lane) = 0;

  /// Holds the lane's later work until the mark has passed.
  virtual void hold(Lane lane, Mark mark) = 0;

  virtual bool has_passed(Mark mark) = 0;

  /// When a mark passed. Asked only in a traced call, after drain().
  virtual Clock::time_point time(Mark mark) = 0;

  /// Waits for all lanes.
  virtual void drain() noexcept = 0;

  /// The host threads that may stage, if there are any but the caller.
  virtual Threads threads() = 0;

protected:
  ~Device() = default;
};

/// Queues a product of tiles in the kernel lane, with at most so many bytes of workspace.
template <class T>
using Launcher = std::function<Plan(Problem<T> const &, std::size_t workspace)>;

} // namespace tilemul::detail::offload
