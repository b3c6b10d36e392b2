#pragma once

// An NVIDIA GPU's energy, clock, power and temperature, and why it is throttled. NVML is loaded at
// run time, so that the program also starts where there is none.

#include <app/results/records.hpp>

#include <functional>

namespace tilemul::app {

/// A reading takes milliseconds, in which the GPU must not idle, so another thread takes them.
class Sensors {
public:
  /// The energy counter moves only about ten times a second, so work must last this long.
  static constexpr double energy_window_seconds = 0.6;

  /// None without the library or the GPU. NVML numbers GPUs in its own way, whatever
  /// CUDA_VISIBLE_DEVICES says: only the UUID is the same. A MIG slice gets the readings of
  /// its whole GPU, but no energy.
  static std::optional<Sensors> open(std::string const &uuid,
                                     char const *library = "libnvidia-ml.so.1");

  bool has_energy_counter() const { return millijoules().has_value(); }

  /// The mean power while `work` runs, between the first and the last time that the energy
  /// counter moved. None if those are too close together.
  Measured watts_during(std::function<void()> const &work) const;

  /// Reads ten times a second while `work` runs. What the GPU does not report stays empty.
  Telemetry watch(std::function<void()> const &work) const;

  /// Why the GPU is throttled now. The power cap is left out, because any GPU reaches it under
  /// load.
  std::vector<std::string> slowdowns() const;

private:
  explicit Sensors(void *nvml) : nvml_(nvml) {}

  /// Whether NVML has the function, and it succeeded.
  template <class... Arguments>
  bool call(char const *function, Arguments... arguments) const;
  template <class Value, class... Selectors>
  std::optional<Value> read(char const *function, Selectors... selectors) const;
  std::optional<unsigned long long> millijoules() const;
  std::optional<double> celsius() const;
  unsigned long long throttle_bits() const;

  void *nvml_; // stays loaded for the life of the process
  void *device_ = nullptr;
  bool is_slice_ = false;
};

} // namespace tilemul::app
