#pragma once

// The highest rate that the hardware allows a case: the peak of the units that its path uses, or
// the bandwidth if that binds first. Each is measured once for a backend and thread count.

#include <app/compute/backend.hpp>
#include <app/results/records.hpp>

#include <map>

namespace tilemul::app {

class Ceilings {
public:
  // For both functions, the backend must be using the case's threads.

  /// Measures the bandwidth if it is `wanted` or could bind. Call it before the case's matrices
  /// are allocated, because it needs up to 2 GiB.
  void prepare(Backend &backend, Case const &what, bool wanted = false);

  /// Fills in the ceiling, peak and bandwidth of a case that passed. None is below its rate.
  /// A case on a CPU's matrix units gets the vector units' peak, which it may well pass, and no
  /// ceiling unless the bandwidth sets one.
  void add_to(Backend &backend, CaseRecord &record);

private:
  struct Peak {
    double measured = 0;
    double achieved = 0; // by the fastest case so far
  };

  void add_peak(Backend &backend, CaseRecord &record);
  void add_bandwidth(Backend &backend, CaseRecord &record);

  /// In GFLOP/s, on the vector units if `units` is empty. It is at least `achieved`.
  Measured peak_of(Backend &backend, Case const &what, std::optional<Units> units, double achieved);

  std::map<std::tuple<std::string, int>, Measured> bandwidths_;
  std::map<std::tuple<std::string, int, ScalarType, std::optional<Units>>, Peak> peaks_;
};

} // namespace tilemul::app
