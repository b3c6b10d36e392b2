#include <app/study/sampling.hpp>

#include <app/support/stopwatch.hpp>

#include <algorithm>
#include <limits>

namespace tilemul::app {
namespace {

bool is_over(double seconds, double limit) { return limit > 0 && seconds > limit; }

double quantile(std::vector<double> const &sorted, double fraction) {
  double const place = fraction * (sorted.size() - 1);
  auto const below = static_cast<std::size_t>(place);
  std::size_t const above = std::min(below + 1, sorted.size() - 1);
  return sorted[below] + (place - below) * (sorted[above] - sorted[below]);
}

} // namespace

double predict_call(Shape const &whole, Index count, Sampling const &sampling,
                    std::function<void(Shape const &, Index)> const &call) {
  // Overheads and idle threads make a small part look slow. So trust a long prediction
  // only if the part ran for a while, and its rate was hardly better than the previous part's.
  constexpr double significant_seconds = 0.05;
  constexpr double longest_part = 1;
  double before = std::numeric_limits<double>::infinity();
  for (Index edge = 32, products = 1;;) {
    // k stays whole as long as possible: it decides what stays in the caches.
    Index const depth = edge < (1 << 14) ? std::min(whole.k, 16 * edge * edge) : whole.k;
    Shape const part{std::min(whole.m, edge), std::min(whole.n, edge), depth};
    auto const time = [&] { return seconds_of([&] { call(part, products); }); };
    double const first = time(); // which may have loaded a library or started threads
    double const seconds = std::min(first, time());
    double const predicted = seconds * whole.operations() / part.operations() * count / products;
    bool const is_short = predicted < long_call_seconds &&
                          !is_over(predict_case(predicted, sampling), sampling.case_limit);
    // One matrix of a batch may leave threads idle, however long it takes.
    bool const settled =
        seconds >= significant_seconds && predicted > 0.75 * before && (count == 1 || products > 1);
    bool const is_whole_matrix = part.key() == whole.key();
    if (is_short || settled || seconds >= longest_part || (is_whole_matrix && products == count))
      return predicted;
    before = predicted;
    if (is_whole_matrix)
      products = std::min(count, 4 * products);
    else
      edge *= 2;
  }
}

double predict_case(double call_seconds, Sampling const &sampling) {
  return call_seconds * (sampling.repeat.value_or(1) + (call_seconds < long_call_seconds ? 1 : 0));
}

double least_time(Sampling const &sampling) {
  return sampling.min_time.value_or(sampling.repeat ? 0 : usual_min_time);
}

int least_calls(Sampling const &sampling) { return sampling.repeat.value_or(3); }

void warm_up(double min_time, std::function<void()> const &call) {
  // Vendor libraries take more than one call to settle, and clocks some milliseconds.
  constexpr double shortest = 0.002;
  constexpr double longest = 0.2;
  sample({{}, {}, longest}, std::max(shortest, min_time / 10), call);
}

std::vector<double> sample_for(double seconds, std::function<void()> const &call) {
  return sample({1, {}, 0}, seconds, call);
}

std::vector<double> sample(Sampling const &sampling, double min_time,
                           std::function<void()> const &call,
                           std::function<void()> const &prepare) {
  constexpr std::size_t most_repeats = 10'000'000;
  std::vector<double> samples;
  Stopwatch const watch;
  for (bool enough = false; !enough;) {
    if (prepare)
      prepare();
    samples.push_back(seconds_of(call));
    double const elapsed = watch.seconds();
    bool const out_of_time = is_over(elapsed + samples.back(), sampling.case_limit);
    bool const repeated = samples.size() >= static_cast<std::size_t>(least_calls(sampling)) ||
                          (!sampling.repeat && (elapsed >= long_call_seconds || out_of_time));
    // If min_time is within the case limit, reach it even if the last call ends past the limit.
    bool const cut_short = out_of_time && is_over(min_time, sampling.case_limit);
    enough = repeated && (elapsed >= min_time || cut_short || samples.size() >= most_repeats);
  }
  return samples;
}

Timing summarize(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  double const median = quantile(samples, 0.5);
  return {median, samples.front(), (quantile(samples, 0.75) - quantile(samples, 0.25)) / median};
}

void record_samples(std::vector<double> const &samples, CaseRecord &record) {
  Timing const timing = summarize(samples);
  record.seconds = timing.median;
  record.seconds_min = timing.least;
  record.spread = timing.spread;
  record.repeats = static_cast<int>(samples.size());
  record.gflops = record.what.input.operations() / timing.median / 1e9;
  record.note_wide_spread();
}

} // namespace tilemul::app
