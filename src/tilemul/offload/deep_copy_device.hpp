#pragma once

#include <tilemul/offload/device.hpp>
#include <tilemul/offload/kokkos_parts.hpp>

#include <cstring>
#include <vector>

namespace tilemul::detail::offload {

/// Any execution space as a device. Copies and kernels all run on the caller's instance, one
/// after another, because Kokkos has no way for one instance to wait for another.
template <class Space>
class DeepCopyDevice final : public Device {
  using Staging = typename SpaceTraits<Space>::PinnedSpace;
  using OnDevice = typename Space::memory_space;

public:
  struct Resources {
    explicit Resources(Space const & /*space*/) {}
    bool serves(Space const & /*space*/) const { return true; }

    Memory memory{allocator<Staging>(), allocator<OnDevice>()};
  };

  DeepCopyDevice(Space const &space, Resources &resources, bool /*is_traced*/)
      : space_(space), memory_(resources.memory) {}

  std::size_t default_budget() const {
    if constexpr (is_host_space<Space>)
      return std::size_t{256} << 20;
    else
      return usual_budget(SpaceTraits<Space>::memory_bytes(space_));
  }

  Memory &memory() override { return memory_; }

  void copy(Stream stream, void *to, void const *from, std::size_t bytes) override {
    if constexpr (is_host_space<Space>)
      std::memcpy(to, from, bytes); // deep_copy may wake OpenMP's threads, even for Serial
    else if (stream == Stream::upload)
      deep_copy_bytes<OnDevice, Staging>(space_, to, from, bytes);
    else
      deep_copy_bytes<Staging, OnDevice>(space_, to, from, bytes);
  }

  /// Waits for the instance, so that every event is complete from the start.
  Event record(Stream stream) override {
    space_.fence();
    times_.push_back(Clock::now());
    return {stream, times_.size() - 1};
  }

  void wait(Stream /*stream*/, Event /*event*/) override {}
  bool is_complete(Event /*event*/) override { return true; }
  Clock::time_point time(Event event) override { return times_[event.number]; }
  void synchronize() noexcept override {}

  /// None for a host space, whose kernels need those threads.
  ParallelRegion staging_threads() override {
    return is_host_space<Space> ? ParallelRegion{} : host_threads();
  }

private:
  Space const &space_;
  Memory &memory_;
  std::vector<Clock::time_point> times_;
};

} // namespace tilemul::detail::offload
