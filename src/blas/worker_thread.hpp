#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace tilemul::blas {

/// A thread that runs tasks for one caller at a time, until the process ends.
class WorkerThread {
public:
  WorkerThread() {
    std::thread([this] { serve(); }).detach();
  }
  ~WorkerThread() = delete;

  /// Waits for the task, and throws what it threw.
  void run(std::function<void()> const &task) {
    std::unique_lock<std::mutex> lock(mutex_);
    task_ = &task;
    changed_.notify_one();
    changed_.wait(lock, [this] { return task_ == nullptr; });
    if (error_)
      std::rethrow_exception(std::exchange(error_, nullptr));
  }

private:
  [[noreturn]] void serve() {
    for (std::unique_lock<std::mutex> lock(mutex_);; task_ = nullptr, changed_.notify_one()) {
      changed_.wait(lock, [this] { return task_ != nullptr; });
      try {
        (*task_)();
      } catch (...) {
        error_ = std::current_exception();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> const *task_ = nullptr;
  std::exception_ptr error_;
};

} // namespace tilemul::blas
