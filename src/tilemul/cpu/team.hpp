#pragma once

#include <tilemul/core/index.hpp>

namespace tilemul::detail::cpu {

/// A borrowed function of an index. Unlike std::function, it never allocates.
class Task {
public:
  template <class Function>
  Task(Function const &function)
      : function_(&function), call_([](void const *erased, Index index) {
          (*static_cast<Function const *>(erased))(index);
        }) {}

  void operator()(Index index) const { call_(function_, index); }

private:
  void const *function_;
  void (*call_)(void const *, Index);
};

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

/// Runs task(0) to task(count − 1). Each worker starts on its own range of
/// neighbouring items, and then helps with what is left of the others'.
void share_out(Team const &team, int workers, Index count, Task task);

} // namespace tilemul::detail::cpu
