#include <app/study/energy.hpp>

#include <app/study/stopwatch.hpp>

#include <dlfcn.h>

#include <atomic>
#include <future>
#include <thread>

namespace tilemul::app {
namespace {

constexpr int nvml_success = 0;

template <class Function>
Function find(void *library, char const *symbol) {
  return reinterpret_cast<Function>(dlsym(library, symbol));
}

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
  void *const nvml = dlopen(library, RTLD_NOW); // for the life of the process
  if (nvml == nullptr)
    return std::nullopt;
  auto const start = find<int (*)()>(nvml, "nvmlInit_v2");
  auto const look_up = find<int (*)(char const *, void **)>(nvml, "nvmlDeviceGetHandleByUUID");
  auto const read = find<ReadCounter>(nvml, "nvmlDeviceGetTotalEnergyConsumption");
  void *device = nullptr;
  if (start == nullptr || look_up == nullptr || read == nullptr || start() != nvml_success ||
      look_up(uuid.c_str(), &device) != nvml_success)
    return std::nullopt;
  EnergyMeter const meter(read, device);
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
