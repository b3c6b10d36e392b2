#pragma once

#include <library/support/call.hpp>

#include <tilemul/offload/device.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <new>
#include <thread>

namespace tilemul::detail::offload {

/// A device whose streams run late, and at random speeds. A missing wait, which a GPU
/// would forgive on most days, gives a wrong product here.
class LazyDevice final : public Device {
public:
  static inline std::size_t capacity = 0; // of device memory
  static inline std::size_t in_use = 0;

  explicit LazyDevice(test::Random &random) : random_(random) {
    capacity = std::size_t{1} << 30;
    for (Queue &queue : queues_)
      queue.slowness = 1 + random() % 12;
  }

  /// A plain triple loop.
  template <class T>
  Launcher<T> launcher() {
    return [this](Problem<T> const &tiles, std::size_t /*workspace*/) {
      queue(Stream::kernel).steps.emplace_back([tiles] {
        for (Index i = 0; i < tiles.m(); ++i)
          for (Index j = 0; j < tiles.n(); ++j)
            if (tiles.coverage.includes(i, j)) {
              using Sum = OutputOf<T>;
              Sum sum = 0;
              for (Index p = 0; p < tiles.k(); ++p)
                sum += conjugate_if(tiles.conjugation.a, Sum(tiles.a(i, p))) *
                       conjugate_if(tiles.conjugation.b, Sum(tiles.b(p, j)));
              tiles.c(i, j) = tiles.alpha * sum + (tiles.beta == 0 ? Sum(0) : tiles.c(i, j));
            }
        return true;
      });
      return Plan{"lazy"};
    };
  }

  bool is_idle() const {
    return std::all_of(queues_.begin(), queues_.end(),
                       [](Queue const &each) { return each.steps.empty(); });
  }

  Memory &memory() override { return memory_; }

  void copy(Stream stream, void *to, void const *from, std::size_t bytes) override {
    queue(stream).steps.emplace_back([=] { return std::memcpy(to, from, bytes) != nullptr; });
  }

  Event record(Stream stream) override {
    queue(stream).steps.emplace_back([this, stream] {
      queue(stream).completed.push_back(Clock::now());
      return true;
    });
    return {stream, queue(stream).recorded++};
  }

  void wait(Stream stream, Event until) override {
    queue(stream).steps.emplace_back(
        [this, until] { return until.number < queue(until.stream).completed.size(); });
  }

  bool is_complete(Event event) override {
    advance();
    return event.number < queue(event.stream).completed.size();
  }

  Clock::time_point time(Event event) override {
    return queue(event.stream).completed.at(event.number);
  }

  void synchronize() noexcept override {
    while (!is_idle())
      advance();
  }

  ParallelRegion staging_threads() override {
    return [](std::function<void(int, int)> const &body) {
      std::thread second(body, 1, 3);
      std::thread third(body, 2, 3);
      body(0, 3);
      second.join();
      third.join();
    };
  }

private:
  struct Queue {
    std::deque<std::function<bool()>> steps; // each says whether it has ended
    std::vector<Clock::time_point> completed;
    std::size_t recorded = 0;
    std::size_t slowness = 1;
  };

  static void *allocate(std::size_t bytes) {
    return std::memset(::operator new(bytes), 0xFF, bytes); // NaN
  }
  static void free(void *memory, std::size_t /*bytes*/) { ::operator delete(memory); }

  static void *allocate_on_device(std::size_t bytes) {
    if (in_use + bytes > capacity)
      throw std::bad_alloc();
    in_use += bytes;
    return allocate(bytes);
  }
  static void free_on_device(void *memory, std::size_t bytes) {
    in_use -= bytes;
    free(memory, bytes);
  }

  Queue &queue(Stream stream) { return queues_[std::size_t(stream)]; }

  void advance() {
    for (Queue &each : queues_)
      if (!each.steps.empty() && random_() % each.slowness == 0 && each.steps.front()())
        each.steps.pop_front();
  }

  test::Random &random_;
  std::array<Queue, 3> queues_;
  Memory memory_{{allocate, free}, {allocate_on_device, free_on_device}};
};

} // namespace tilemul::detail::offload
