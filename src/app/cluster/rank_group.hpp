#pragma once

// The ranks of a job; without a launcher, this process alone.
//
// Ranks meet in rounds: each sends rank 0 one message and waits for its reply.
// A rank that has failed takes part in the next round with its error, so all
// stop together. One that does not come is named, and the job is aborted.

#include <app/cluster/launcher.hpp>
#include <app/support/errors.hpp>
#include <app/support/stopwatch.hpp>

#include <functional>
#include <vector>

namespace tilemul::app {

class RankGroup {
public:
  using Texts = std::vector<std::string>; // by rank

  /// A rank may be late by `timeout` seconds, beyond what slowness explains.
  explicit RankGroup(double timeout);

  /// Runs `job`, ends MPI, and returns rank 0's exit code on every rank. Rank 0
  /// prints the failure of any. On its own, a process just runs `job`.
  ExitCode run(std::function<ExitCode()> const &body);

  int rank() const { return launch_.rank; }
  int size() const { return transport_ != nullptr ? launch_.size : 1; }
  /// The one that prints and writes files.
  bool is_root() const { return transport_ == nullptr || rank() == 0; }
  /// Known to the first alone, and only within run.
  Texts const &hosts() const { return hosts_; }

  // Every rank calls these, in the same order.

  /// Everyone's text on the first rank, and none on the others.
  Texts gather(std::string const &mine);
  /// This rank's part of the first's texts.
  std::string scatter(Texts const &texts);
  /// The first rank's text.
  std::string broadcast(std::string const &text);

private:
  struct Envelope {
    ExitCode failure = ExitCode::ok;
    std::string text;
  };
  struct Stopped {
    ExitCode code;
  };

  /// On rank 0, what everyone sent; on the others, their reply. Throws Stopped after a failure.
  Texts exchange(Envelope const &mine, Texts const &replies);
  Texts exchange_at_root(Envelope const &mine, Texts const &replies, double limit);
  std::string exchange_with_root(Envelope const &mine, double limit);

  void send(int to, Envelope const &envelope);
  static Envelope decode(std::string const &text);
  void report_failures(std::vector<Envelope> const &envelopes) const;
  [[noreturn]] void abort_on_silence(std::vector<int> const &ranks, double seconds) const;
  std::string name_of(int member) const;

  Launch launch_ = this_launch();
  double timeout_;
  Transport *transport_ = nullptr;
  Texts hosts_;
  Stopwatch since_exchange_;
};

} // namespace tilemul::app
