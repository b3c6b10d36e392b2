#pragma once

// Progress on standard error: one line that is redrawn on a terminal, and plain lines in a log.

#include <app/support/stopwatch.hpp>
#include <app/support/ticker.hpp>

#include <atomic>
#include <functional>
#include <optional>
#include <string>

namespace tilemul::app {

class ProgressLine {
public:
  ProgressLine();
  ~ProgressLine() { clear(); }
  ProgressLine(ProgressLine const &) = delete;
  ProgressLine &operator=(ProgressLine const &) = delete;

  bool is_redrawn() const { return is_redrawn_; }

  void show(std::string const &text);
  /// Says that step `number` of `steps` begins, counting from 1.
  void show_step(std::size_t number, std::size_t steps, std::string const &name);
  /// Erases the line. Call it before printing anything else.
  void clear();

private:
  bool is_redrawn_;
  bool is_visible_ = false;
};

/// While it lives, it shows how long an activity has run. It is silent for the first two seconds.
class ProgressTimer {
public:
  explicit ProgressTimer(std::string const &activity);

  /// For work that can tell how far it is.
  std::function<void(double)> listener() {
    return [this](double fraction) { fraction_ = fraction; };
  }

private:
  Stopwatch watch_;
  std::atomic<double> fraction_{0};
  ProgressLine line_;
  std::optional<Ticker> ticker_;
};

} // namespace tilemul::app
