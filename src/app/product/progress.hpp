#pragma once

#include <app/io/source.hpp>
#include <app/support/stopwatch.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace tilemul::app::product {

/// One step of a job, shown on standard error once it has taken a while: as a
/// line that is redrawn on a terminal, and as a line now and then in a log.
class StepProgress {
public:
  explicit StepProgress(std::string activity);
  ~StepProgress();
  StepProgress(StepProgress const &) = delete;
  StepProgress &operator=(StepProgress const &) = delete;

  /// For the work to say how far it is, if it can tell.
  io::OnProgress listener() {
    return [this](double fraction) { fraction_ = fraction; };
  }

private:
  void show_until_done();

  std::string activity_;
  Stopwatch watch_;
  std::atomic<double> fraction_{0};
  std::mutex mutex_;
  std::condition_variable finished_;
  bool is_done_ = false;
  std::thread thread_;
};

} // namespace tilemul::app::product
