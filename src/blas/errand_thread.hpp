#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace tilemul::blas {

/// A thread that runs errands for one caller at a time, until the process ends.
class ErrandThread {
public:
  ErrandThread() {
    std::thread([this] { serve(); }).detach();
  }
  ~ErrandThread() = delete;

  /// Waits for the errand, and throws what it threw.
  void run(std::function<void()> const &errand) {
    std::unique_lock<std::mutex> lock(mutex_);
    errand_ = &errand;
    changed_.notify_one();
    changed_.wait(lock, [this] { return errand_ == nullptr; });
    if (error_)
      std::rethrow_exception(std::exchange(error_, nullptr));
  }

private:
  [[noreturn]] void serve() {
    for (std::unique_lock<std::mutex> lock(mutex_);; errand_ = nullptr, changed_.notify_one()) {
      changed_.wait(lock, [this] { return errand_ != nullptr; });
      try {
        (*errand_)();
      } catch (...) {
        error_ = std::current_exception();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> const *errand_ = nullptr;
  std::exception_ptr error_;
};

} // namespace tilemul::blas
