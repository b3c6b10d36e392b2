#include <tilemul/offload/thread_pool.hpp>

#include <chrono>
#include <exception>
#include <thread>

namespace tilemul::detail::offload {
namespace {

/// Spins for a few microseconds, and then yields the core to any thread that waits for it.
void back_off() {
  auto const until = std::chrono::steady_clock::now() + std::chrono::microseconds(3);
  while (std::chrono::steady_clock::now() < until) {
  }
  std::this_thread::yield();
}

} // namespace

void ThreadPool::run(ParallelRegion const &region,
                     std::function<void(ThreadPool &)> const &producer) {
  ThreadPool pool;
  if (!region)
    return producer(pool);
  std::exception_ptr failure; // an exception must not escape from a parallel region
  region([&](int thread, int count) {
    if (thread > 0)
      return pool.run_worker();
    pool.is_serial_ = count == 1;
    try {
      producer(pool);
    } catch (...) {
      failure = std::current_exception();
    }
    pool.is_stopping_ = true;
  });
  if (failure)
    std::rethrow_exception(failure);
}

void ThreadPool::submit(PoolTask task) {
  Entry &next = entry(submitted_ / slices);
  if (is_serial_) {
    for (Index item = 0; item < task.count; ++item)
      task.work(item);
    taken_ += slices;
  } else {
    next.task = std::move(task);
    next.slices_left = slices;
  }
  submitted_ += slices;
}

bool ThreadPool::retire() {
  if (retired_ == submitted_ / slices || entry(retired_).slices_left > 0)
    return false;
  ++retired_;
  return true;
}

void ThreadPool::help() {
  if (!run_slice())
    back_off();
}

bool ThreadPool::run_slice() {
  Index slice = taken_;
  do {
    if (slice >= submitted_)
      return false;
  } while (!taken_.compare_exchange_weak(slice, slice + 1));
  Entry &mine = entry(slice / slices);
  Index const count = mine.task.count;
  Index const number = slice % slices;
  for (Index item = count * number / slices; item < count * (number + 1) / slices; ++item)
    mine.task.work(item);
  --mine.slices_left;
  return true;
}

void ThreadPool::run_worker() {
  // A queue that stays empty this long means that the kernels are the bottleneck, so the
  // workers can sleep without slowing the call.
  constexpr int spins_before_sleep = 1000;
  for (int idle = 0; !is_stopping_;) {
    if (run_slice()) {
      idle = 0;
    } else if (idle < spins_before_sleep) {
      ++idle;
      back_off();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

} // namespace tilemul::detail::offload
