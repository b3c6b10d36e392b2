#include <app/machine/interference.hpp>

#include <app/support/stopwatch.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <sched.h>

#include <fstream>
#include <map>
#include <thread>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> threads_under(fs::path const &root) {
  std::error_code ignored;
  return {fs::directory_iterator(root / "proc/self/task", ignored), fs::directory_iterator()};
}

/// The seconds that each thread has spent in a run queue.
std::map<fs::path, double> waiting_times(fs::path const &root) {
  // A sleeping thread takes a while to wake even on an idle machine.
  constexpr double wake_up_seconds = 1e-4;
  std::map<fs::path, double> times;
  for (fs::path const &thread : threads_under(root)) {
    double running_ns = 0;
    double waiting_ns = 0;
    double time_slices = 0;
    if (std::ifstream(thread / "schedstat") >> running_ns >> waiting_ns >> time_slices)
      times[thread] = waiting_ns * 1e-9 - time_slices * wake_up_seconds;
  }
  return times;
}

/// How often the CPU's core or its package has been too hot.
long thermal_events(fs::path const &root, int cpu) {
  fs::path const folder = root / fmt::format("sys/devices/system/cpu/cpu{}/thermal_throttle", cpu);
  long events = 0;
  for (char const *const file : {"core_throttle_count", "package_throttle_count"})
    if (long count = 0; std::ifstream(folder / file) >> count)
      events += count;
  return events;
}

bool is_running(fs::path const &thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line);
  std::size_t const end_of_name = line.rfind(')');
  return end_of_name != std::string::npos && line.compare(end_of_name, 3, ") R") == 0;
}

} // namespace

void Interference::watch(std::function<void()> const &work) {
  int const cpu = sched_getcpu();
  long const events = thermal_events(root_, cpu);
  std::map<fs::path, double> before = waiting_times(root_);
  double const seconds = seconds_of(work);
  if (gpu_ != nullptr)
    for (std::string const &reason : gpu_->slowdowns())
      throttling_.insert(reason);
  else if (thermal_events(root_, cpu) > events)
    throttling_.insert("thermal");
  double longest_wait = 0;
  for (auto const &[thread, waited] : waiting_times(root_))
    longest_wait = std::max(longest_wait, waited - before[thread]);
  seconds_ += seconds;
  lost_seconds_ += std::min(longest_wait, seconds);
}

std::string Interference::describe() const {
  constexpr double most_lost_share = 0.1;
  if (lost_share() > most_lost_share)
    return fmt::format("a thread waited for a CPU {:.0f}% of the time", 100 * lost_share());
  if (!throttling_.empty())
    return fmt::format("the {} was throttled ({})", gpu_ != nullptr ? "GPU" : "CPU",
                       join(throttling_));
  return {};
}

void wait_for_idle_threads() {
  constexpr double longest_spin = 0.25; // Intel's OpenMP spins for 0.2 s
  static bool never_sleep = false;      // as with OMP_WAIT_POLICY=active
  for (Stopwatch const watch; !never_sleep; never_sleep = watch.seconds() > longest_spin) {
    std::vector<fs::path> const threads = threads_under("/");
    if (std::count_if(threads.begin(), threads.end(), is_running) <= 1)
      return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

} // namespace tilemul::app
