#pragma once

// The energy that an NVIDIA GPU uses, through NVML if the machine has it.

#include <functional>
#include <optional>
#include <string>

namespace tilemul::app {

class EnergyMeter {
public:
  /// The counter moves only about ten times a second, so work must last this long.
  static constexpr double window_seconds = 0.6;

  /// None without the library, the GPU or its counter. NVML numbers GPUs in its
  /// own way, whatever CUDA_VISIBLE_DEVICES says: only the UUID is the same.
  static std::optional<EnergyMeter> open(std::string const &uuid,
                                         char const *library = "libnvidia-ml.so.1");

  /// The mean power while `work` runs, between the first and the last time that
  /// the counter moved. None if those are too close together.
  std::optional<double> watts_during(std::function<void()> const &work) const;

private:
  using ReadCounter = int (*)(void *device, unsigned long long *millijoules);
  EnergyMeter(ReadCounter read, void *device) : read_(read), device_(device) {}

  std::optional<double> joules() const;

  ReadCounter read_;
  void *device_;
};

} // namespace tilemul::app
