#pragma once

#include <cstddef>
#include <string>

namespace tilemul::app {

/// On standard error: one bar that redraws itself on a terminal, a line per step in a log.
class Progress {
public:
  explicit Progress(std::size_t steps);
  ~Progress() { clear(); }
  Progress(Progress const &) = delete;
  Progress &operator=(Progress const &) = delete;

  void begin(std::string const &step);
  /// Takes the bar away, before anything else is printed.
  void clear() const;

private:
  std::size_t steps_;
  std::size_t begun_ = 0;
  bool on_terminal_;
};

} // namespace tilemul::app
