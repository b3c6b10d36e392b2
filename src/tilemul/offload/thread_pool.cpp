#include <tilemul/offload/thread_pool.hpp>

#include <chrono>
#include <exception>
#include <thread>

namespace tilemul::detail::offload {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Kept between calls, because finding out costs a time slice.
std::atomic<Clock::time_point> oversubscribed_until{};

bool is_oversubscribed() { return Clock::now() < oversubscribed_until.load(); }

/// Spins for a few microseconds, and then yields the core to any thread that waits for it.
/// If that loses the core for a time slice twice in quick succession, the CPUs are oversubscribed.
void back_off() {
  thread_local Clock::time_point last_loss;
  Clock::time_point const start = Clock::now();
  while (Clock::now() < start + 3us) {
  }
  std::this_thread::yield();
  Clock::time_point const end = Clock::now();
  if (end - start < 500us)
    return;
  if (start - last_loss < 50ms)
    oversubscribed_until = end + 1s;
  last_loss = end;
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
    pool.wake_workers();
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
  idle_polls_ = 0;
  wake_workers();
}

bool ThreadPool::retire() {
  if (retired_ == submitted_ / slices || entry(retired_).slices_left > 0)
    return false;
  ++retired_;
  return true;
}

void ThreadPool::help() {
  // The producer cannot block, because it polls the device. A short sleep returns sooner than a
  // yield.
  constexpr int polls_before_sleep = 16;
  if (run_slice())
    idle_polls_ = 0;
  else if (!is_oversubscribed())
    back_off();
  else if (++idle_polls_ > polls_before_sleep)
    std::this_thread::sleep_for(50us);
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

void ThreadPool::block_until_needed() {
  std::unique_lock lock(mutex_);
  ++blocked_workers_;
  is_needed_.wait(lock, [&] { return is_stopping_ || taken_ < submitted_; });
  --blocked_workers_;
}

void ThreadPool::wake_workers() {
  if (blocked_workers_ == 0)
    return;
  std::lock_guard const lock(mutex_); // a worker may be between its check and its wait
  is_needed_.notify_all();
}

void ThreadPool::run_worker() {
  // A queue that stays empty this long means that the kernels are the bottleneck, so the
  // workers can sleep without slowing the call.
  constexpr int spins_before_sleep = 1000;
  for (int idle = 0; !is_stopping_;) {
    if (run_slice()) {
      idle = 0;
    } else if (is_oversubscribed()) {
      block_until_needed();
    } else if (idle < spins_before_sleep) {
      ++idle;
      back_off();
    } else {
      std::this_thread::sleep_for(100us);
    }
  }
}

} // namespace tilemul::detail::offload
