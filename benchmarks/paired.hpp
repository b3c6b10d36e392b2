#pragma once

// Times our product and a peer's turn by turn. Clocks drift with heat and
// neighbours come and go, so only times taken side by side can be compared.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace tilemul::bench {

/// A product that has finished when `run` returns.
struct Contender {
  std::string name;
  std::function<void()> run;
};

inline double median(std::vector<double> values) {
  auto const middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The wall time of one call, as the mean of `calls` in a row.
inline double seconds_per_call(Contender const &contender, int calls) {
  auto const start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call)
    contender.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// Reports each contender's median rate in GFLOP/s under its name, and as
/// `ratio` the median over the rounds of the fastest peer's time over ours.
/// Register the benchmark with UseManualTime().
inline void run_paired(benchmark::State &state, double operations, Contender const &ours,
                       std::vector<Contender> const &peers) {
  std::vector<Contender> all = peers;
  all.push_back(ours);
  for (Contender const &contender : all)
    contender.run();                       // first calls load code and allocate
  constexpr double shortest_sample = 2e-4; // well above the clock's grain
  int const calls = static_cast<int>(shortest_sample / (seconds_per_call(ours, 1) + 1e-8)) + 1;

  constexpr double longest_to_warm = 5e-3;
  std::vector<std::vector<double>> times(all.size());
  while (state.KeepRunning()) {
    // Whoever goes first meets another's data in the caches, so take turns at it.
    std::size_t const first = times.front().size();
    for (std::size_t turn = 0; turn < all.size(); ++turn) {
      std::size_t const who = (first + turn) % all.size();
      // After a long wait for another, a short call finds the host's caches and clocks cold.
      if (first > 0 && times[who].back() < longest_to_warm)
        all[who].run();
      times[who].push_back(seconds_per_call(all[who], calls));
    }
    state.SetIterationTime(times.back().back());
  }

  for (std::size_t who = 0; who < all.size(); ++who)
    state.counters[all[who].name] = operations / median(times[who]) / 1e9;
  if (peers.empty())
    return;
  auto const faster = [](auto const &x, auto const &y) { return median(x) < median(y); };
  std::vector<double> ratios = *std::min_element(times.begin(), times.end() - 1, faster);
  for (std::size_t round = 0; round < ratios.size(); ++round)
    ratios[round] /= times.back()[round];
  state.counters["ratio"] = median(ratios);
}

} // namespace tilemul::bench
