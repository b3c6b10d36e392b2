#pragma once

#include <functional>
#include <future>
#include <thread>

namespace tilemul::app {

/// A thread that cannot start ends the program, unless its creator has set this.
inline thread_local bool next_thread_is_optional = false;

/// Calls `tick` on a thread of its own for as long as it lives: first after `seconds`, and then
/// after the number of seconds that the previous call returned. `tick` must not throw.
class Ticker {
public:
  Ticker(double seconds, std::function<double()> tick)
      : thread_([seconds, tick = std::move(tick), stopped = stop_.get_future()]() mutable {
          while (stopped.wait_for(std::chrono::duration<double>(seconds)) ==
                 std::future_status::timeout)
            seconds = tick();
        }) {}

  ~Ticker() {
    stop_.set_value();
    thread_.join();
  }

private:
  std::promise<void> stop_;
  std::thread thread_;
};

} // namespace tilemul::app
