#pragma once

// A GPU's clock, power and temperature, and why it is throttled, through NVML.

#include <app/results/records.hpp>

#include <functional>

namespace tilemul::app {

class Sensors {
public:
  /// None without the library or the GPU.
  static std::optional<Sensors> open(std::string const &uuid,
                                     char const *library = "libnvidia-ml.so.1");

  /// Reads ten times a second while `work` runs. What the GPU does not report stays empty.
  Telemetry watch(std::function<void()> const &work) const;

private:
  Sensors(void *nvml, void *device) : nvml_(nvml), device_(device) {}

  template <class Value, class... Selectors>
  std::optional<Value> read(char const *function, Selectors... selectors) const;

  void *nvml_;
  void *device_;
};

} // namespace tilemul::app
