#pragma once

// What slows a measurement from outside: other processes, and throttling. Linux and NVML tell of
// both. What they do not report counts as no interference.

#include <app/machine/sensors.hpp>

#include <filesystem>
#include <set>

namespace tilemul::app {

/// Adds up over all the work that it watches.
class Interference {
public:
  /// `gpu` is null for work on the host. Tests give another `root` for /proc and /sys.
  explicit Interference(Sensors const *gpu = nullptr, std::filesystem::path root = "/")
      : gpu_(gpu), root_(std::move(root)) {}

  void watch(std::function<void()> const &work);

  double seconds() const { return seconds_; }
  /// The share of that time in which the worst-hit thread was ready to run and had no CPU.
  double lost_share() const { return seconds_ > 0 ? lost_seconds_ / seconds_ : 0; }
  /// Why the times cannot be trusted; empty if they can.
  std::string describe() const;

private:
  Sensors const *gpu_;
  std::filesystem::path root_;
  double seconds_ = 0;
  double lost_seconds_ = 0;
  std::set<std::string> throttling_;
};

/// Waits until this process's other threads are asleep. OpenMP and a BLAS with threads of its own
/// each spin for a while after a call, on the cores that the other needs.
void wait_for_idle_threads();

} // namespace tilemul::app
