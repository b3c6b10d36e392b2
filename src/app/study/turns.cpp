#include <app/study/turns.hpp>

#include <algorithm>

namespace tilemul::app {

int Turns::calls_due(int turn) const {
  return least_calls(sampling_) * turn / last_turn - static_cast<int>(samples_.size());
}

double Turns::seconds_due(int turn) const {
  return least_time(sampling_) * turn / last_turn - interference_.seconds();
}

bool Turns::is_due(int turn) const {
  if (turn == last_turn)
    return true;
  // Each turn may add a call, so a case that is near its limit runs in one piece.
  double const longest = call_seconds_ * (least_calls(sampling_) + last_turn);
  if (is_long() || (sampling_.case_limit > 0 && longest > sampling_.case_limit))
    return false;
  return calls_due(turn) > 0 || seconds_due(turn) > 0;
}

void Turns::warm_up(Call const &call, Call const &prepare) {
  // Another case has just used the caches, which matters only to a short call.
  constexpr double short_call_seconds = 0.1;
  if (is_long() || (is_warm_ && call_seconds_ > short_call_seconds))
    return;
  app::warm_up(least_time(sampling_) / (is_warm_ ? last_turn : 1), [&] {
    if (prepare)
      prepare();
    call();
  });
  is_warm_ = true;
}

void Turns::take(int turn, Call const &call, Call const &prepare) {
  Sampling part = sampling_;
  if (turn < last_turn || !samples_.empty())
    part.repeat = std::max(1, calls_due(turn));
  double const seconds = seconds_due(turn);
  std::vector<double> more;
  interference_.watch([&] { more = sample(part, seconds, call, prepare); });
  samples_.insert(samples_.end(), more.begin(), more.end());
}

void Turns::record(CaseRecord &record) const {
  record.attempts = attempts_;
  record.noise = interference_.describe();
  record_samples(samples_, record);
}

bool Turns::start_again() {
  constexpr int most_attempts = 3;
  double const spent = earlier_seconds_ + interference_.seconds();
  if (attempts_ == most_attempts ||
      (sampling_.case_limit > 0 && spent + interference_.seconds() > sampling_.case_limit))
    return false;
  ++attempts_;
  earlier_seconds_ = spent;
  interference_ = Interference(gpu_);
  samples_.clear();
  return true;
}

} // namespace tilemul::app
