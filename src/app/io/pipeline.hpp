#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>

namespace tilemul::app::io {

/// Runs `body`, which must not throw, on each of a few threads, or on one without OpenMP.
void on_threads(std::function<void()> const &body);

/// Passes pieces of work through three stages, each of which is given a Piece to reuse:
/// `take` fills it, or returns false when there are no more; `work` runs on many pieces at once;
/// `finish` sees them in the order in which they were taken. The failure that one thread would
/// have met first is the one that is thrown.
template <class Piece, class Take, class Work, class Finish>
void run_pipeline(Take const &take, Work const &work, Finish const &finish) {
  std::mutex taking;
  std::int64_t taken = 0;
  bool closed = false;

  std::mutex finishing;
  std::condition_variable turn_passed;
  std::int64_t finished = 0;
  std::exception_ptr first_failure;

  /// Returns whether there may be more pieces.
  auto const pass_one = [&](Piece &piece) {
    std::exception_ptr failure;
    auto const attempt = [&](auto const &stage) {
      try {
        if (!failure)
          stage();
      } catch (...) {
        failure = std::current_exception();
      }
    };

    std::unique_lock taker(taking);
    bool has_piece = false;
    attempt([&] { has_piece = !closed && take(piece); });
    closed = !has_piece;
    if (!has_piece && !failure)
      return false;
    std::int64_t const turn = taken++;
    taker.unlock();

    attempt([&] { work(piece); });

    std::unique_lock finisher(finishing);
    turn_passed.wait(finisher, [&] { return finished == turn; });
    if (!first_failure) {
      attempt([&] { finish(piece); });
      first_failure = failure;
    }
    ++finished;
    turn_passed.notify_all();
    return !first_failure;
  };

  on_threads([&] {
    Piece piece{};
    while (pass_one(piece)) {
    }
  });
  if (first_failure)
    std::rethrow_exception(first_failure);
}

} // namespace tilemul::app::io
