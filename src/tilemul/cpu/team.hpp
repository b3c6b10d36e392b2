#pragma once

#include <tilemul/core/index.hpp>

namespace tilemul::detail::cpu {

/// A non-owning reference to a function. Unlike std::function, it never allocates.
template <class... Arguments>
class FunctionRef {
public:
  template <class Function>
  FunctionRef(Function const &function)
      : function_(&function), call_([](void const *erased, Arguments... arguments) {
          (*static_cast<Function const *>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { call_(function_, arguments...); }

private:
  void const *function_;
  void (*call_)(void const *, Arguments...);
};

using Task = FunctionRef<Index>;

/// The threads that a product may use. This interface lets the drivers compile without Kokkos.
class Team {
public:
  /// The number of threads. It is called only for a product that is worth running in parallel.
  virtual int size() const = 0;

  /// Runs task(0) to task(workers − 1), and returns when all have ended. They
  /// never wait for each other, so they may also run one after another.
  virtual void launch(int workers, Task task) const = 0;

protected:
  ~Team() = default;
};

/// The team of a worker that has a product to itself.
class OneThread final : public Team {
public:
  int size() const override { return 1; }

  void launch(int workers, Task task) const override {
    for (int worker = 0; worker < workers; ++worker)
      task(worker);
  }
};

/// As Team::launch, but every worker rounds, and treats subnormals, as the calling thread does.
/// A single worker runs on the calling thread and wakes no other.
void on_each_worker(Team const &team, int workers, Task task);

} // namespace tilemul::detail::cpu
