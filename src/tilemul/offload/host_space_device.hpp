#pragma once

#include <tilemul/offload/allocator.hpp>
#include <tilemul/offload/device.hpp>

#include <cstring>
#include <vector>

namespace tilemul::detail::offload {

/// A host execution space as a device. Its work has ended by the time it is queued.
template <class Space>
class HostSpaceDevice final : public Device {
public:
  struct Resources {
    explicit Resources(Space const & /*space*/) {}
    bool serves(Space const & /*space*/) const { return true; }

    Memory memory = memory_for<Space>();
  };

  HostSpaceDevice(Space const & /*space*/, Resources &resources, bool /*is_traced*/)
      : memory_(resources.memory) {}

  std::size_t default_budget() const { return std::size_t{256} << 20; }

  Memory &memory() override { return memory_; }

  void copy(Stream /*stream*/, void *to, void const *from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  Event record(Stream stream) override {
    times_.push_back(Clock::now());
    return {stream, times_.size() - 1};
  }

  void wait(Stream /*stream*/, Event /*event*/) override {}
  bool is_complete(Event /*event*/) override { return true; }
  Clock::time_point time(Event event) override { return times_[event.number]; }
  void synchronize() noexcept override {}

  /// None, because the kernels need the host's threads.
  ParallelRegion staging_threads() override { return {}; }

private:
  Memory &memory_;
  std::vector<Clock::time_point> times_;
};

} // namespace tilemul::detail::offload
