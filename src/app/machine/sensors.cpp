#include <app/machine/sensors.hpp>

#include <app/machine/nvml.hpp>

#include <algorithm>
#include <future>

namespace tilemul::app {
namespace {

// From NVML's interface.
constexpr int sm_clock = 1;
constexpr int die_sensor = 0;

struct Reason {
  unsigned long long bits;
  char const *name;
};

/// Idling and clocks that an administrator has set are left out: they are no throttling.
constexpr std::array<Reason, 4> throttle_reasons{{{0x4, "power cap"},
                                                  {0x20 | 0x40, "thermal"},
                                                  {0x80, "power brake"},
                                                  {0x8, "hardware slowdown"}}};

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

std::optional<Sensors> Sensors::open(std::string const &uuid, char const *library) {
  std::optional<NvmlGpu> const gpu = open_nvml(uuid, library);
  if (!gpu)
    return std::nullopt;
  return Sensors(gpu->library, gpu->device);
}

template <class Value, class... Selectors>
std::optional<Value> Sensors::read(char const *function, Selectors... selectors) const {
  auto *const get = nvml_function<int (*)(void *, Selectors..., Value *)>(nvml_, function);
  Value value{};
  if (get == nullptr || get(device_, selectors..., &value) != nvml_success)
    return std::nullopt;
  return value;
}

Telemetry Sensors::watch(std::function<void()> const &work) const {
  auto const watch_until = [this](std::future<void> const &end) {
    Telemetry telemetry;
    Mean megahertz;
    Mean milliwatts;
    unsigned long long reasons = 0;
    for (bool over = false; !over;) {
      over = end.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
      megahertz.add(read<unsigned>("nvmlDeviceGetClockInfo", sm_clock));
      milliwatts.add(read<unsigned>("nvmlDeviceGetPowerUsage"));
      if (auto const celsius = read<unsigned>("nvmlDeviceGetTemperature", die_sensor))
        telemetry.celsius = std::max<double>(*celsius, telemetry.celsius.value_or(0));
      reasons |= read<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
    }
    telemetry.clock_mhz = megahertz.in_units_of(1);
    telemetry.watts = milliwatts.in_units_of(1000);
    for (Reason const &reason : throttle_reasons)
      if ((reasons & reason.bits) != 0)
        telemetry.throttled.emplace_back(reason.name);
    return telemetry;
  };

  // A reading takes milliseconds, in which the GPU must not idle: hence the thread.
  std::future<Telemetry> watcher;
  {
    std::promise<void> working; // destroying it makes the future ready, even if `work` throws
    watcher = std::async(std::launch::async, watch_until, working.get_future());
    work();
  }
  return watcher.get();
}

} // namespace tilemul::app
