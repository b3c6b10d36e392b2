#include <app/machine/sensors.hpp>

#include <app/support/stopwatch.hpp>
#include <app/support/ticker.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <atomic>

namespace tilemul::app {
namespace {

// From NVML's interface.
constexpr int nvml_success = 0;
constexpr int sm_clock = 1;
constexpr int die_sensor = 0;

struct Temperature {
  unsigned version = sizeof(Temperature) | 1U << 24;
  int sensor = die_sensor;
  int celsius = 0;
};

struct Reason {
  unsigned long long bits;
  char const *name;
};

constexpr unsigned long long power_cap = 0x4;

/// Idling and clocks that an administrator has set are left out: they are no throttling.
constexpr std::array<Reason, 4> throttle_reasons{{{power_cap, "power cap"},
                                                  {0x20 | 0x40, "thermal"},
                                                  {0x80, "power brake"},
                                                  {0x8, "hardware slowdown"}}};

std::vector<std::string> names_of(unsigned long long reasons) {
  std::vector<std::string> names;
  for (Reason const &reason : throttle_reasons)
    if ((reasons & reason.bits) != 0)
      names.emplace_back(reason.name);
  return names;
}

class Mean {
public:
  void add(std::optional<unsigned> value) {
    sum_ += value.value_or(0);
    count_ += value ? 1 : 0;
  }
  Measured in_units_of(double unit) const {
    return count_ > 0 ? Measured(sum_ / count_ / unit) : std::nullopt;
  }

private:
  double sum_ = 0;
  int count_ = 0;
};

} // namespace

template <class... Arguments>
bool Sensors::call(char const *function, Arguments... arguments) const {
  auto *const found = reinterpret_cast<int (*)(Arguments...)>(dlsym(nvml_, function));
  return found != nullptr && found(arguments...) == nvml_success;
}

template <class Value, class... Selectors>
std::optional<Value> Sensors::read(char const *function, Selectors... selectors) const {
  Value value{};
  return call(function, device_, selectors..., &value) ? std::optional(value) : std::nullopt;
}

std::optional<Sensors> Sensors::open(std::string const &uuid, char const *library) {
  Sensors sensors(dlopen(library, RTLD_NOW));
  if (sensors.nvml_ == nullptr || !sensors.call("nvmlInit_v2") ||
      !sensors.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &sensors.device_))
    return std::nullopt;
  // A MIG slice has no sensors of its own.
  if (auto const whole_gpu = sensors.read<void *>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle")) {
    sensors.device_ = *whole_gpu;
    sensors.is_slice_ = true;
  }
  return sensors;
}

std::optional<unsigned long long> Sensors::millijoules() const {
  if (is_slice_)
    return std::nullopt; // the counter includes the work of the other slices
  return read<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption");
}

// NVML 13 deprecates the second function in each of these two, and old drivers lack the first.

std::optional<double> Sensors::celsius() const {
  if (Temperature reading; call("nvmlDeviceGetTemperatureV", device_, &reading))
    return reading.celsius;
  return read<unsigned>("nvmlDeviceGetTemperature", die_sensor);
}

unsigned long long Sensors::throttle_bits() const {
  if (auto const bits = read<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons"))
    return *bits;
  return read<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
}

Measured Sensors::watts_during(std::function<void()> const &work) const {
  constexpr double pause = 0.004;
  struct Change {
    double seconds;
    double joules;
  };
  std::vector<Change> changes;
  {
    Stopwatch const clock;
    std::atomic<bool> is_working{true};
    std::optional<unsigned long long> before;
    Ticker const reader(0, [&] {
      auto const now = millijoules();
      if (before && now && *now != *before && is_working)
        changes.push_back({clock.seconds(), static_cast<double>(*now) / 1000});
      before = now;
      return pause;
    });
    work();
    is_working = false;
  }
  double const seconds = changes.empty() ? 0 : changes.back().seconds - changes.front().seconds;
  if (seconds < energy_window_seconds / 2)
    return std::nullopt;
  return (changes.back().joules - changes.front().joules) / seconds;
}

Telemetry Sensors::watch(std::function<void()> const &work) const {
  constexpr double pause = 0.1;
  Telemetry telemetry;
  Mean megahertz;
  Mean milliwatts;
  unsigned long long reasons = 0;
  auto const read_all = [&] {
    megahertz.add(read<unsigned>("nvmlDeviceGetClockInfo", sm_clock));
    milliwatts.add(read<unsigned>("nvmlDeviceGetPowerUsage"));
    if (auto const now = celsius())
      telemetry.celsius = std::max(*now, telemetry.celsius.value_or(0));
    reasons |= throttle_bits();
    return pause;
  };
  {
    Ticker const reader(pause, read_all);
    work();
  }
  read_all(); // so that even short work has a reading
  telemetry.clock_mhz = megahertz.in_units_of(1);
  telemetry.watts = milliwatts.in_units_of(1000);
  telemetry.throttled = names_of(reasons);
  return telemetry;
}

std::vector<std::string> Sensors::slowdowns() const {
  return names_of(throttle_bits() & ~power_cap);
}

} // namespace tilemul::app
