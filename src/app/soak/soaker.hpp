#pragma once

// Keeps one backend busy with checked products, and records rates and faults.

#include <app/machine/interference.hpp>
#include <app/soak/checked_product.hpp>
#include <app/study/ceilings.hpp>

namespace tilemul::app {

class Soaker {
public:
  /// Computes the reference. `initial` gives the case and where it runs.
  /// Throws InputError if the kernel cannot run, and EnvironmentError if the matrices do not fit.
  Soaker(Backend &backend, CaseRecord initial, std::uint64_t seed);

  bool has_sensors() const { return sensors_.has_value(); }

  /// Runs at least one product, and goes on until `clock` shows `until`.
  Sample run(Stopwatch const &clock, double until);

  /// All samples so far as one case. Its time is the median of theirs.
  CaseRecord total();

private:
  /// Runs and checks one product, and returns its time in seconds.
  double run_one(Sample &sample);

  Backend &backend_;
  std::optional<Sensors> sensors_;
  Interference interference_;
  Ceilings ceilings_;
  std::function<Checked()> product_;
  CaseRecord total_;
  std::vector<double> mean_seconds_; // of a product, in each sample
  std::uint64_t products_ = 0;
};

} // namespace tilemul::app
