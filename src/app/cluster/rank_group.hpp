#pragma once

// The ranks of a job; without a launcher, this process alone.
//
// Ranks communicate in rounds: each sends rank 0 one message and waits for its reply.
// A rank that has failed takes part in the next round with its error, so all
// stop together. If a rank does not answer, it is named and the job is aborted.

#include <app/cluster/launcher.hpp>
#include <app/support/errors.hpp>
#include <app/support/stopwatch.hpp>

#include <functional>
#include <vector>

namespace tilemul::app {

class RankGroup {
public:
  using Texts = std::vector<std::string>; // by rank

  /// A rank may be late by `timeout` seconds, beyond an allowance for slower nodes.
  explicit RankGroup(double timeout);

  /// Runs `body`, ends MPI, and returns rank 0's exit code on every rank. Rank 0
  /// prints the failure of any. On its own, a process just runs `body`.
  ExitCode run(std::function<ExitCode()> const &body);

  int rank() const { return launch_.rank; }
  int size() const { return transport_ != nullptr ? transport_->size() : 1; }
  /// Whether this is the rank that prints and writes files.
  bool is_root() const { return transport_ == nullptr || rank() == 0; }
  /// The files that this rank writes, given the user's names for them. Only a root writes any.
  /// If rank 3 runs on its own in a job of unknown size, r.csv becomes r.rank3.csv.
  std::vector<std::string> own_files(std::vector<std::string> paths) const;
  /// The host of each rank. Only the root knows them, and only within run().
  Texts const &hosts() const { return hosts_; }

  // Every rank calls these, in the same order.

  /// Returns the texts of all ranks on the root, and nothing on the others.
  Texts gather(std::string const &mine);
  /// This rank's item of the root's texts.
  std::string scatter(Texts const &texts);
  /// The root's text.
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
