#pragma once

#include <chrono>

namespace tilemul::app {

/// Wall time since construction.
class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <class Call>
double seconds_of(Call const &call) {
  Stopwatch const watch;
  call();
  return watch.seconds();
}

} // namespace tilemul::app
