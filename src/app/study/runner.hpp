#pragma once

// Times and validates cases.

#include <app/machine/memory.hpp>
#include <app/machine/sensors.hpp>
#include <app/results/records.hpp>
#include <app/study/ceilings.hpp>
#include <app/study/turns.hpp>
#include <app/validation/reference.hpp>

#include <any>
#include <map>

namespace tilemul::app {

struct RunSettings {
  std::uint64_t seed = 1;
  Sampling sampling;
  bool measure_bandwidth = false; // even if it bounds no case
};

/// Keeps the reference and the matrices for as long as cases in a row share them.
class Runner {
public:
  Runner(Backends backends, RunSettings const &settings);

  /// Why the case does not fit in memory; empty if it does.
  std::string shortage(Case const &what, bool is_widened = false) const;

  /// Gives cases of one placement every turn but the last, in rotation.
  void start(std::vector<Case> const &rivals);
  /// Finishes a case, whether it was started or not. A failure goes into its record.
  CaseRecord run(Case const &what);

  /// The task graph of the last case; it has no tasks if that ran none.
  Trace const &trace() const { return trace_; }

private:
  struct Progress {
    CaseRecord record;
    std::optional<Turns> turns; // once a call has been predicted
    bool is_widened = false;    // a baseline that multiplies A and B in the type of C
    bool has_stopped() const { return !record.reason.empty(); }
  };

  Backend &backend_of(Case const &what) const;
  void drop_stale_cache(Case const &what);
  void hand_over_cores(Case const &what, bool to_blas);
  Progress &advance(Case const &what, int turn);
  void take_turn(Progress &progress, int turn);
  template <class T>
  void take_turn_in(Progress &progress, int turn);

  Backends backends_;
  RunSettings settings_;
  std::optional<Sensors> sensors_;
  std::optional<Case> previous_;
  Trace trace_;
  std::any reference_; // a Reference for the previous case, once it is computed
  std::any operands_;  // its Operands
  // The memory that is available while nothing is cached.
  double host_bytes_ = 0;
  double gpu_bytes_ = 0;
  std::string host_limit_ = available_host_memory().limited_by; // too slow to ask for each case
  bool blas_has_cores_ = false;
  Ceilings ceilings_;
  std::map<decltype(Case().key()), Progress> started_;
};

} // namespace tilemul::app
