#pragma once

// The timed calls of one case, divided into turns. Cases that are compared take their turns in
// rotation, so that a clock that sags during the run slows them alike.

#include <app/machine/interference.hpp>
#include <app/study/sampling.hpp>

namespace tilemul::app {

inline constexpr int last_turn = 4; // they count from 1

class Turns {
public:
  using Call = std::function<void()>;

  /// A call is predicted to take `call_seconds`. `gpu` is null for a case on the host.
  Turns(Sampling const &sampling, double call_seconds, Sensors const *gpu)
      : sampling_(sampling), call_seconds_(call_seconds), gpu_(gpu), interference_(gpu) {}

  bool is_long() const { return call_seconds_ >= long_call_seconds; }
  /// The last turn is always due, and it makes up for those that were not taken.
  bool is_due(int turn) const;

  // `prepare` may be empty. It runs before each call, and is not timed.
  void warm_up(Call const &call, Call const &prepare);
  /// For new matrices, whose page faults must not be timed.
  void forget_warm_up() { is_warm_ = false; }
  void take(int turn, Call const &call, Call const &prepare);

  /// Fills in the times, the rate and the noise.
  void record(CaseRecord &record) const;
  /// Forgets the calls so far. Returns false instead if there is no attempt or no time left.
  bool start_again();

private:
  /// What is left to do by the end of a turn. Either may be negative.
  int calls_due(int turn) const;
  double seconds_due(int turn) const;

  Sampling sampling_;
  double call_seconds_;
  Sensors const *gpu_;
  Interference interference_;
  std::vector<double> samples_;
  bool is_warm_ = false;
  int attempts_ = 1;
  double earlier_seconds_ = 0; // of earlier attempts
};

} // namespace tilemul::app
