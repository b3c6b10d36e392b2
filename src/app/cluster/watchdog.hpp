#pragma once

#include <app/support/errors.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string>
#include <thread>

namespace tilemul::app {

/// Ends the process with a message unless it is destroyed in time: for calls that may never return.
class Watchdog {
public:
  Watchdog(double seconds, std::string message)
      : thread_([seconds, message = std::move(message), released = release_.get_future()] {
          if (released.wait_for(std::chrono::duration<double>(seconds)) ==
              std::future_status::ready)
            return;
          std::fprintf(stderr, "tilemul: %s\n", message.c_str());
          std::_Exit(static_cast<int>(ExitCode::environment));
        }) {}

  ~Watchdog() {
    release_.set_value();
    thread_.join();
  }

  Watchdog(Watchdog const &) = delete;
  Watchdog &operator=(Watchdog const &) = delete;

private:
  std::promise<void> release_;
  std::thread thread_;
};

} // namespace tilemul::app
