#include <tilemul/offload/thread_pool.hpp>

#include <gtest/gtest.h>

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <thread>

namespace tilemul::detail::offload {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void pin_this_thread(int cpu) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  sched_setaffinity(0, sizeof one, &one);
}

long cpu_nanoseconds(std::thread &thread) {
  clockid_t clock{};
  timespec time{};
  pthread_getcpuclockid(thread.native_handle(), &clock);
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Idles as the producer until the worker has used no CPU time for a while.
bool idle_until_blocked(ThreadPool &pool, std::thread &worker) {
  for (int tries = 0; tries < 100; ++tries) {
    long const before = cpu_nanoseconds(worker);
    for (auto const end = Clock::now() + 200ms; Clock::now() < end;)
      pool.help();
    if (cpu_nanoseconds(worker) == before)
      return true;
  }
  return false;
}

TEST(ThreadPool, WorkersBlockOnACrowdedCpuAndWakeForATask) {
  std::atomic<Index> sum{0};
  std::thread([&] {
    pin_this_thread(sched_getcpu()); // the threads below inherit this
    std::atomic<bool> is_over{false};
    std::thread other_work([&] {
      while (!is_over) {
      }
    });
    std::thread worker;
    auto const region = [&](auto const &body) {
      worker = std::thread(body, 1, 2);
      body(0, 2);
      worker.join();
    };
    ThreadPool::run(region, [&](ThreadPool &pool) {
      EXPECT_TRUE(idle_until_blocked(pool, worker));
      pool.submit({100, [&](Index item) { sum += item; }});
      while (!pool.retire()) // without helping
        std::this_thread::sleep_for(1ms);
      EXPECT_TRUE(idle_until_blocked(pool, worker)); // so that stopping must wake it too
    });
    is_over = true;
    other_work.join();
  }).join();
  EXPECT_EQ(sum, 4950);
}

} // namespace
} // namespace tilemul::detail::offload
