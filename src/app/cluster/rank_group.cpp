#include <app/cluster/rank_group.hpp>

#include <app/machine/host.hpp>
#include <app/support/text.hpp>
#include <app/support/ticker.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>

namespace tilemul::app {
namespace {

/// A rank may take this many times as long over a step as the one that waits for it.
constexpr double tolerated_slowness = 4;

/// Ends the process unless the result is destroyed in time: for calls that may never return.
Ticker exit_after(double seconds, std::string const &message) {
  return {seconds, [message]() -> double {
            std::fprintf(stderr, "tilemul: %s\n", message.c_str());
            std::_Exit(static_cast<int>(ExitCode::environment));
          }};
}

/// Sleeps between tries: MPI's own waits spin, which would slow the ranks that are still timing.
template <class Condition>
bool wait_for(double seconds, Condition const &is_met) {
  for (Stopwatch const watch; !is_met();) {
    if (watch.seconds() > seconds)
      return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

} // namespace

RankGroup::RankGroup(double timeout) : timeout_(timeout) {
  Ticker const watchdog =
      exit_after(timeout, fmt::format("{} waited {} for the other ranks to start MPI",
                                      name_of(rank()), format_seconds(timeout)));
  transport_ = connect(launch_);
  if (transport_ != nullptr)
    launch_.rank = transport_->rank();
}

ExitCode RankGroup::run(std::function<ExitCode()> const &body) {
  if (transport_ == nullptr)
    return body();
  ExitCode code = ExitCode::ok;
  try {
    try {
      hosts_ = gather(host_name());
      code = body();
      std::fflush(stdout); // a launcher kills all ranks once one has left with a failure
      code = static_cast<ExitCode>(std::stoi(broadcast(std::to_string(static_cast<int>(code)))));
    } catch (std::exception const &) {
      Error const error = current_error();
      exchange({error.code(), error.what()}, {});
    }
  } catch (Stopped const &stopped) {
    code = stopped.code;
  }
  Ticker const watchdog = exit_after(timeout_, name_of(rank()) + " cannot end MPI");
  transport_->close();
  return code;
}

std::vector<std::string> RankGroup::own_files(std::vector<std::string> paths) const {
  if (!is_root())
    return {};
  // Such a rank has no way to agree on one writer, and not every cluster file system has locks.
  if (transport_ == nullptr && !launch_.size && rank() > 0)
    for (std::string &path : paths) {
      std::filesystem::path file = path;
      path = file.replace_extension(fmt::format("rank{}{}", rank(), file.extension().string()));
    }
  return paths;
}

RankGroup::Texts RankGroup::gather(std::string const &mine) {
  if (transport_ == nullptr)
    return {mine};
  Texts const received = exchange({ExitCode::ok, mine}, {});
  return is_root() ? received : Texts();
}

std::string RankGroup::scatter(Texts const &texts) {
  if (transport_ == nullptr)
    return texts.front();
  Texts const received = exchange({}, texts);
  return (is_root() ? texts : received).front();
}

std::string RankGroup::broadcast(std::string const &text) {
  return scatter(Texts(is_root() ? size() : 0, text));
}

RankGroup::Texts RankGroup::exchange(Envelope const &mine, Texts const &replies) {
  // The others wait longer than rank 0, which knows who is missing.
  double const limit = timeout_ + tolerated_slowness * since_exchange_.seconds();
  Ticker const watchdog = exit_after(3 * limit, name_of(rank()) + " is stuck in MPI");
  Texts received = is_root() ? exchange_at_root(mine, replies, limit)
                             : Texts{exchange_with_root(mine, 2 * limit)};
  since_exchange_ = {};
  return received;
}

RankGroup::Texts RankGroup::exchange_at_root(Envelope const &mine, Texts const &replies,
                                             double limit) {
  std::vector<Envelope> envelopes(size());
  envelopes.front() = mine;
  std::vector<int> missing(size() - 1);
  std::iota(missing.begin(), missing.end(), 1);
  bool const all_answered = wait_for(limit, [&] {
    while (std::optional<Message> const message = transport_->receive()) {
      envelopes[message->from] = decode(message->text);
      missing.erase(std::find(missing.begin(), missing.end(), message->from));
    }
    return missing.empty();
  });
  report_failures(envelopes);
  if (!all_answered)
    abort_on_silence(missing, limit);

  ExitCode failure = ExitCode::ok;
  Texts texts;
  for (Envelope &envelope : envelopes) {
    failure = std::max(failure, envelope.failure);
    texts.push_back(std::move(envelope.text));
  }
  for (int to = 1; to < size(); ++to)
    send(to, {failure, replies.empty() ? "" : replies[to]});
  // If a rank never receives its reply, the next round reports it as missing.
  wait_for(limit, [&] { return transport_->is_flushed(); });
  if (failure != ExitCode::ok)
    throw Stopped{failure};
  return texts;
}

std::string RankGroup::exchange_with_root(Envelope const &mine, double limit) {
  send(0, mine);
  std::optional<Message> message;
  if (!wait_for(limit,
                [&] { return transport_->is_flushed() && (message = transport_->receive()); })) {
    if (mine.failure != ExitCode::ok)
      print_error(name_of(rank()) + ": " + mine.text);
    abort_on_silence({0}, limit);
  }
  Envelope reply = decode(message->text);
  if (reply.failure != ExitCode::ok)
    throw Stopped{reply.failure};
  return std::move(reply.text);
}

void RankGroup::send(int to, Envelope const &envelope) {
  transport_->send(to, static_cast<char>(envelope.failure) + envelope.text);
}

RankGroup::Envelope RankGroup::decode(std::string const &text) {
  return {static_cast<ExitCode>(text.front()), text.substr(1)};
}

void RankGroup::report_failures(std::vector<Envelope> const &envelopes) const {
  std::map<std::string, std::vector<std::string>> ranks_by_error;
  for (int from = 0; from < size(); ++from)
    if (envelopes[from].failure != ExitCode::ok)
      ranks_by_error[envelopes[from].text].push_back(name_of(from));
  for (auto const &[message, names] : ranks_by_error)
    print_error(names.size() == envelopes.size() ? message
                                                 : fmt::format("{}: {}", join(names), message));
}

void RankGroup::abort_on_silence(std::vector<int> const &ranks, double seconds) const {
  std::vector<std::string> names(ranks.size());
  std::transform(ranks.begin(), ranks.end(), names.begin(), [&](int one) { return name_of(one); });
  print_error(fmt::format("no answer from {} in {} (see --rank-timeout)", join(names),
                          format_seconds(seconds)));
  transport_->abort(static_cast<int>(ExitCode::environment));
  std::_Exit(static_cast<int>(ExitCode::environment));
}

std::string RankGroup::name_of(int member) const {
  std::string const host = member == rank() ? host_name() : hosts_.empty() ? "" : hosts_[member];
  return fmt::format("rank {}{}", member, host.empty() ? "" : " on " + host);
}

} // namespace tilemul::app
