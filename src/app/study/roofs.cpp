#include <app/study/roofs.hpp>

#include <app/machine/topology.hpp>
#include <app/support/stopwatch.hpp>

#include <algorithm>

namespace tilemul::app {
namespace {

constexpr int trials = 4;
constexpr Index mib = 1 << 20;

Index stream_bytes(Backend const &backend, int threads) {
  if (!backend.on_host())
    return 2048 * mib;
  auto const cache = static_cast<Index>(topology().l3_bytes());
  // Many threads may sit on several chips, each with such a cache of its own.
  return std::clamp(std::max(4 * cache, 32 * mib * threads), 128 * mib, 2048 * mib);
}

} // namespace

double measure_peak(Backend &backend, ScalarType type) {
  constexpr double long_enough = 0.005;
  double best = 0;
  Index steps = 16;
  for (int trial = 0; trial < trials;) {
    Stopwatch const watch;
    double const operations =
        with_scalar(type, [&](auto zero) { return backend.on<decltype(zero)>().spin(steps); });
    double const seconds = watch.seconds();
    best = std::max(best, operations / seconds / 1e9);
    // Judge the length by the best rate so far, so that a slow trial does not end the search early.
    if (operations / (best * 1e9) < long_enough || steps < 256)
      steps *= 4;
    else
      ++trial;
  }
  return best;
}

std::optional<double> measure_bandwidth(Backend &backend, int threads) {
  Index const bytes = stream_bytes(backend, threads);
  if (backend.available_memory() < static_cast<std::size_t>(2 * bytes))
    return std::nullopt;
  Index const count = bytes / 2 / sizeof(double);
  Buffer<double> const to(backend, count);
  Buffer<double> const from(backend, count);
  Generator ones;
  ones.constant = 1;
  for (double *const array : {to.data(), from.data()})
    backend.on<double>().generate(row_major(array, 1, count), ones);

  double best = 0;
  for (int trial = 0; trial < trials; ++trial) {
    double const seconds = seconds_of([&] { backend.stream(to.data(), from.data(), count); });
    best = std::max(best, 3 * count * sizeof(double) / seconds / 1e9);
  }
  return best;
}

} // namespace tilemul::app
