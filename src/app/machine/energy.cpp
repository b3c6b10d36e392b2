#include <app/machine/energy.hpp>

#include <app/machine/nvml.hpp>
#include <app/support/stopwatch.hpp>

#include <atomic>
#include <future>
#include <thread>

namespace tilemul::app {
namespace {

struct Tick {
  double seconds;
  double joules;
};

struct SetOnExit {
  std::atomic<bool> &flag;
  ~SetOnExit() { flag = true; }
};

} // namespace

std::optional<EnergyMeter> EnergyMeter::open(std::string const &uuid, char const *library) {
  std::optional<NvmlGpu> const gpu = open_nvml(uuid, library);
  if (!gpu)
    return std::nullopt;
  auto const read = nvml_function<ReadCounter>(gpu->library, "nvmlDeviceGetTotalEnergyConsumption");
  if (read == nullptr)
    return std::nullopt;
  EnergyMeter const meter(read, gpu->device);
  return meter.joules() ? std::optional(meter) : std::nullopt;
}

std::optional<double> EnergyMeter::joules() const {
  unsigned long long millijoules = 0;
  if (read_(device_, &millijoules) != nvml_success)
    return std::nullopt;
  return static_cast<double>(millijoules) / 1000;
}

std::optional<double> EnergyMeter::watts_during(std::function<void()> const &work) const {
  // A reading takes milliseconds, in which the GPU must not idle: hence the thread.
  std::atomic<bool> done{false};
  auto watcher = std::async(std::launch::async, [&]() -> std::optional<double> {
    Stopwatch const watch;
    std::optional<Tick> first;
    Tick last{};
    for (std::optional<double> before = joules(); before && !done;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(4));
      std::optional<double> const now = joules();
      if (now && *now != *before && !done) {
        last = {watch.seconds(), *now};
        first = first.value_or(last);
      }
      before = now;
    }
    if (!first || last.seconds - first->seconds < window_seconds / 2)
      return std::nullopt;
    return (last.joules - first->joules) / (last.seconds - first->seconds);
  });
  {
    SetOnExit const stop{done};
    work();
  }
  return watcher.get();
}

} // namespace tilemul::app
