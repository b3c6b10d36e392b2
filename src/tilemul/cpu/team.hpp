#pragma once

#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// A borrowed function. Unlike std::function, it never allocates.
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
using StretchTask = FunctionRef<Index, Range>;

/// The threads that a product may use. It keeps the drivers plain C++.
class Team {
public:
  /// Asked only for a product large enough to share.
  virtual int size() const = 0;

  /// Runs task(0) to task(workers − 1), and returns when all have ended. They
  /// never wait for each other, so they may also run one after another.
  virtual void launch(int workers, Task task) const = 0;

protected:
  ~Team() = default;
};

/// How much of a share a worker takes at a time: one of `parts` of what is left,
/// but no less than `shortest`.
struct Pace {
  Index parts;
  Index shortest;
};

/// Runs task(worker, stretch) on stretches that make up 0 to `length`. Each worker
/// goes through its own share, and then helps with what is left of the others'.
void share_stretches(Team const &team, int workers, Index length, Pace pace, StretchTask task);

/// Runs task(0) to task(count − 1), shared in the same way.
void share_out(Team const &team, int workers, Index count, Task task);

} // namespace tilemul::detail::cpu
