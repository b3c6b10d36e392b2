#include <tilemul/offload/crew.hpp>

#include <chrono>
#include <exception>
#include <thread>

namespace tilemul::detail::offload {
namespace {

/// Spins for a few microseconds, and then lets in any thread that wants this core.
void wait_a_moment() {
  auto const until = std::chrono::steady_clock::now() + std::chrono::microseconds(3);
  while (std::chrono::steady_clock::now() < until) {
  }
  std::this_thread::yield();
}

} // namespace

void Crew::assemble(Threads const &threads, std::function<void(Crew &)> const &lead) {
  Crew crew;
  if (!threads)
    return lead(crew);
  std::exception_ptr failure; // which must not leave a parallel region
  threads([&](int thread, int count) {
    if (thread > 0)
      return crew.serve();
    crew.is_alone_ = count == 1;
    try {
      lead(crew);
    } catch (...) {
      failure = std::current_exception();
    }
    crew.is_dismissed_ = true;
  });
  if (failure)
    std::rethrow_exception(failure);
}

void Crew::post(Errand errand) {
  Entry &next = entry(posted_ / shares);
  if (is_alone_) {
    for (Index item = 0; item < errand.count; ++item)
      errand.work(item);
    taken_ += shares;
  } else {
    next.errand = std::move(errand);
    next.shares_left = shares;
  }
  posted_ += shares;
}

bool Crew::retire() {
  if (retired_ == posted_ / shares || entry(retired_).shares_left > 0)
    return false;
  ++retired_;
  return true;
}

void Crew::help() {
  if (!do_share())
    wait_a_moment();
}

bool Crew::do_share() {
  Index share = taken_;
  do {
    if (share >= posted_)
      return false;
  } while (!taken_.compare_exchange_weak(share, share + 1));
  Entry &mine = entry(share / shares);
  Index const count = mine.errand.count;
  Index const number = share % shares;
  for (Index item = count * number / shares; item < count * (number + 1) / shares; ++item)
    mine.errand.work(item);
  --mine.shares_left;
  return true;
}

void Crew::serve() {
  constexpr int patience = 1000; // moments, after which the kernels are what takes time
  for (int idle = 0; !is_dismissed_;) {
    if (do_share()) {
      idle = 0;
    } else if (idle < patience) {
      ++idle;
      wait_a_moment();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

} // namespace tilemul::detail::offload
