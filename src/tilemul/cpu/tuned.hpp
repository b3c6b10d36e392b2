#pragma once

// Where the CPU path, which is plain C++, meets Kokkos: it lends the drivers an execution
// space's threads.

#include <tilemul/cpu/multiply.hpp>
#include <tilemul/cpu/workspace.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/kokkos_hooks.hpp>
#include <tilemul/detail/spaces.hpp>

#include <atomic>
#include <optional>

namespace tilemul::detail::cpu {

template <class Space>
class SpaceTeam final : public Team {
public:
  explicit SpaceTeam(Space const &space) : space_(space), event_(std::in_place, space, label()) {}

  int size() const override { return can_launch_on_host() ? space_.concurrency() : 1; }

  void launch(int workers, Task task) const override {
    event_.reset();
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
    Kokkos::parallel_for(label(), Policy(space_, 0, workers).set_chunk_size(1), task);
  }

private:
  static std::string const &label() {
    static auto const *const text = new std::string("tilemul::tuned"); // outlives exit handlers
    return *text;
  }

  Space const &space_;
  /// Kokkos Tools see the calling thread's own work as a kernel, up to the first real launch.
  /// It ends there because they do not expect one kernel inside another.
  mutable std::optional<ScopedKernel> event_;
};

inline void release_workspace_at_finalize() {
  static std::atomic<bool> hooked{false};
  if (!hooked.load(std::memory_order_relaxed) && !hooked.exchange(true))
    at_finalize([] {
      Workspace::release_idle();
      hooked = false;
    });
}

/// Has finished when it returns.
template <class Space, class T>
Plan tuned(Space const &space, Problem<T> const &problem) {
  release_workspace_at_finalize();
  SpaceTeam<Space> const team(space);
  if constexpr (std::is_same_v<T, scalars::i32>)
    if (std::optional<Plan> const plan = multiply_narrow(this_machine(), team, problem))
      return *plan;
  if (problem.batch.count == 1)
    return multiply(this_machine(), team, problem);
  return multiply_batch(this_machine(), team, problem);
}

/// The same for f16, bf16 and i8. These need a workspace, and without the memory for one this
/// writes nothing and returns no plan.
template <class Space, class T>
std::optional<Plan> tuned_narrow(Space const &space, Problem<T> const &problem) {
  release_workspace_at_finalize();
  return multiply_narrow(this_machine(), SpaceTeam<Space>(space), problem);
}

} // namespace tilemul::detail::cpu
