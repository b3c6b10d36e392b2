#include <app/cluster/world.hpp>

#include <app/cluster/watchdog.hpp>
#include <app/machine/host.hpp>
#include <app/support/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace tilemul::app {
namespace {

/// A rank may take this many times as long over a step as the one that waits for it.
constexpr double tolerated_slowness = 4;

void print_error(std::string const &message) {
  std::fflush(stdout);
  std::fprintf(stderr, "tilemul: %s\n", one_line(message).c_str());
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

Error current_error() {
  try {
    throw;
  } catch (Error const &error) {
    return error;
  } catch (std::invalid_argument const &error) {
    return InputError(reason_of(error));
  } catch (std::bad_alloc const &) {
    return EnvironmentError("out of memory");
  } catch (std::exception const &error) {
    return EnvironmentError(reason_of(error));
  }
}

} // namespace

World::World(double timeout) : timeout_(timeout) {
  Watchdog const watchdog(timeout,
                          fmt::format("{} waited {} for all {} ranks to start MPI", name_of(rank()),
                                      format_seconds(timeout), launch_.size));
  transport_ = connect(launch_);
  if (transport_ != nullptr)
    launch_.rank = transport_->rank();
}

ExitCode World::run(std::function<ExitCode()> const &job) {
  if (transport_ == nullptr)
    return job();
  ExitCode code = ExitCode::ok;
  try {
    try {
      hosts_ = gather(host_name());
      code = job();
      std::fflush(stdout); // a launcher kills all ranks once one has left with a failure
      code = static_cast<ExitCode>(std::stoi(broadcast(std::to_string(static_cast<int>(code)))));
    } catch (std::exception const &) {
      Error const error = current_error();
      meet({error.code(), error.what()}, {});
    }
  } catch (Stopped const &stopped) {
    code = stopped.code;
  }
  Watchdog const watchdog(timeout_, name_of(rank()) + " cannot end MPI");
  transport_->close();
  return code;
}

World::Texts World::gather(std::string const &mine) {
  if (transport_ == nullptr)
    return {mine};
  Texts const met = meet({ExitCode::ok, mine}, {});
  return is_first() ? met : Texts();
}

std::string World::scatter(Texts const &texts) {
  if (transport_ == nullptr)
    return texts.front();
  Texts const met = meet({}, texts);
  return (is_first() ? texts : met).front();
}

std::string World::broadcast(std::string const &text) {
  return scatter(Texts(is_first() ? size() : 0, text));
}

World::Texts World::meet(Note const &mine, Texts const &replies) {
  // The others wait longer than rank 0, which knows who is missing.
  double const limit = timeout_ + tolerated_slowness * since_meeting_.seconds();
  Watchdog const watchdog(3 * limit, name_of(rank()) + " is stuck in MPI");
  Texts met = is_first() ? lead(mine, replies, limit) : Texts{follow(mine, 2 * limit)};
  since_meeting_ = {};
  return met;
}

World::Texts World::lead(Note const &mine, Texts const &replies, double limit) {
  std::vector<Note> notes(size());
  notes.front() = mine;
  std::vector<int> missing(size() - 1);
  std::iota(missing.begin(), missing.end(), 1);
  bool const all_came = wait_for(limit, [&] {
    while (std::optional<Message> const message = transport_->receive()) {
      notes[message->from] = decode(message->text);
      missing.erase(std::find(missing.begin(), missing.end(), message->from));
    }
    return missing.empty();
  });
  report_failures(notes);
  if (!all_came)
    give_up_on(missing, limit);

  ExitCode failure = ExitCode::ok;
  Texts texts;
  for (Note &note : notes) {
    failure = std::max(failure, note.failure);
    texts.push_back(std::move(note.text));
  }
  for (int to = 1; to < size(); ++to)
    send(to, {failure, replies.empty() ? "" : replies[to]});
  // A rank that takes no reply will be missed in the next round.
  wait_for(limit, [&] { return transport_->is_flushed(); });
  if (failure != ExitCode::ok)
    throw Stopped{failure};
  return texts;
}

std::string World::follow(Note const &mine, double limit) {
  send(0, mine);
  std::optional<Message> message;
  if (!wait_for(limit,
                [&] { return transport_->is_flushed() && (message = transport_->receive()); })) {
    if (mine.failure != ExitCode::ok)
      print_error(name_of(rank()) + ": " + mine.text);
    give_up_on({0}, limit);
  }
  Note reply = decode(message->text);
  if (reply.failure != ExitCode::ok)
    throw Stopped{reply.failure};
  return std::move(reply.text);
}

void World::send(int to, Note const &note) {
  transport_->send(to, static_cast<char>(note.failure) + note.text);
}

World::Note World::decode(std::string const &text) {
  return {static_cast<ExitCode>(text.front()), text.substr(1)};
}

void World::report_failures(std::vector<Note> const &notes) const {
  std::map<std::string, std::vector<std::string>> sufferers;
  for (int from = 0; from < size(); ++from)
    if (notes[from].failure != ExitCode::ok)
      sufferers[notes[from].text].push_back(name_of(from));
  for (auto const &[message, names] : sufferers)
    print_error(names.size() == notes.size()
                    ? message
                    : fmt::format("{}: {}", fmt::join(names, ", "), message));
}

void World::give_up_on(std::vector<int> const &ranks, double seconds) const {
  std::vector<std::string> names(ranks.size());
  std::transform(ranks.begin(), ranks.end(), names.begin(), [&](int one) { return name_of(one); });
  print_error(fmt::format("no answer from {} in {} (see --rank-timeout)", fmt::join(names, ", "),
                          format_seconds(seconds)));
  transport_->abort(static_cast<int>(ExitCode::environment));
  std::_Exit(static_cast<int>(ExitCode::environment));
}

std::string World::name_of(int member) const {
  std::string const host = member == rank() ? host_name() : hosts_.empty() ? "" : hosts_[member];
  return fmt::format("rank {}{}", member, host.empty() ? "" : " on " + host);
}

} // namespace tilemul::app
