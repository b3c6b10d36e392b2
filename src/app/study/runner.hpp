#pragma once

// Times and validates cases, one after another.

#include <app/machine/memory.hpp>
#include <app/machine/sensors.hpp>
#include <app/results/records.hpp>
#include <app/study/sampling.hpp>
#include <app/validation/reference.hpp>

#include <any>
#include <map>

namespace tilemul::app {

struct RunSettings {
  std::uint64_t seed = 1;
  Sampling sampling;
  bool measure_roofs = false;
};

/// Keeps the reference and the matrices for as long as cases in a row share them.
class Runner {
public:
  Runner(Backends backends, RunSettings const &settings);

  /// Why the case does not fit in memory; empty if it does.
  std::string shortage(Case const &what) const;

  /// A failure of the case goes into its record.
  CaseRecord run(Case const &what);

  /// The task graph of the last case; it has no tasks if that ran none.
  Trace const &trace() const { return trace_; }

private:
  Backend &backend_of(Case const &what) const;
  void drop_stale_cache(Case const &what);
  void add_roofs(CaseRecord &record);
  template <class T>
  void measure(CaseRecord &record);

  Backends backends_;
  RunSettings settings_;
  std::optional<Sensors> sensors_;
  std::optional<Case> previous_;
  Trace trace_;
  std::any reference_; // a Reference<T> for the previous case, once it is computed
  std::any operands_;  // its Operands<T>
  // The memory that is available while nothing is cached.
  double host_bytes_ = 0;
  double gpu_bytes_ = 0;
  std::string host_limit_ = available_host_memory().limited_by; // too slow to ask for each case
  std::map<std::tuple<std::string, int>, Measured> bandwidths_;
  std::map<std::tuple<std::string, int, ScalarType>, double> peaks_;
};

} // namespace tilemul::app
