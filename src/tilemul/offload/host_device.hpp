#pragma once

#include <tilemul/detail/multiply.hpp>
#include <tilemul/offload/allocator.hpp>
#include <tilemul/offload/device.hpp>

#include <cstring>
#include <vector>

namespace tilemul::detail::offload {

/// A host execution space as a device. Its work has ended by the time it is queued.
template <class Space>
class HostDevice final : public Device {
public:
  struct Resources {
    explicit Resources(Space const & /*space*/) {}
    bool serves(Space const & /*space*/) const { return true; }

    Memory memory{allocator<Kokkos::HostSpace>(), allocator<Kokkos::HostSpace>()};
  };

  HostDevice(Space const &space, Resources &resources, bool /*is_traced*/)
      : space_(space), memory_(resources.memory) {}

  std::size_t default_budget() const { return std::size_t{256} << 20; }

  template <class T>
  Plan launch(Problem<T> const &problem, Options const &options, std::size_t /*workspace*/) {
    Plan const plan = detail::multiply(space_, problem, options);
    space_.fence();
    return plan;
  }

  Memory &memory() override { return memory_; }

  void copy(Lane /*lane*/, void *to, void const *from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  Mark mark(Lane lane) override {
    times_.push_back(Clock::now());
    return {lane, times_.size() - 1};
  }

  void hold(Lane /*lane*/, Mark /*mark*/) override {}
  bool has_passed(Mark /*mark*/) override { return true; }
  Clock::time_point time(Mark mark) override { return times_[mark.number]; }
  void drain() noexcept override {}

  /// The kernels need them.
  Threads threads() override { return {}; }

private:
  Space const &space_;
  Memory &memory_;
  std::vector<Clock::time_point> times_;
};

} // namespace tilemul::detail::offload
