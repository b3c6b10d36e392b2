#pragma once

// How often a case is called, and whether there is time for it.

#include <app/results/records.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace tilemul::app {

struct Sampling {
  std::optional<int> repeat;      // the least number of timed calls
  std::optional<double> min_time; // the least time in them; 0 if only `repeat` is given
  double case_limit = 30;         // 0 for none
};

/// A call this long needs no warm-up beyond the smaller ones that predicted it.
inline constexpr double long_call_seconds = 2;

/// The time of one call at full size, from calls on growing parts of it: corners of the first
/// product, and then more and more of the `count` products in the batch.
/// It is close where it matters: near the case limit and above long_call_seconds.
double predict_call(Shape const &whole, Index count, Sampling const &sampling,
                    std::function<void(Shape const &, Index)> const &call);

/// The least time that a case takes if one call takes `call_seconds`.
double predict_case(double call_seconds, Sampling const &sampling);

inline constexpr double usual_min_time = 0.2;

/// The time that sampling lasts at least.
double least_time(Sampling const &sampling);

/// The number of calls that sampling aims for.
int least_calls(Sampling const &sampling);

/// At least one call, and more where they are short.
void warm_up(double min_time, std::function<void()> const &call);

/// The wall time of each call. `prepare`, if given, runs before each and is not timed.
std::vector<double> sample(Sampling const &sampling, double min_time,
                           std::function<void()> const &call,
                           std::function<void()> const &prepare = {});

/// The wall time of each of as many calls as fill `seconds`, and of at least one.
std::vector<double> sample_for(double seconds, std::function<void()> const &call);

struct Timing {
  double median;
  double least;
  double spread; // the interquartile range over the median
};

Timing summarize(std::vector<double> samples);

/// Fills in the times, the rate and the noise of a case, from the seconds of each of its calls.
void record_samples(std::vector<double> const &samples, CaseRecord &record);

} // namespace tilemul::app
