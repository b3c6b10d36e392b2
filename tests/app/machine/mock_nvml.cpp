// NVML for a few made-up GPUs. As on real ones, an energy counter moves ten times a second.

#include <array>
#include <chrono>
#include <cstring>

namespace {

struct Device {
  char const *uuid;
  bool tells_all; // or only its clock
  int watts;      // 0 if it has no energy counter
  unsigned readings = 0;
};

std::array<Device, 6> devices{{{"GPU-idle", true, 100},
                               {"GPU-busy", true, 400},
                               {"GPU-old", true, 0},
                               {"GPU-hot", true, 700},
                               {"GPU-sagging", true, 700, 1},
                               {"GPU-shy", false, 0}}};

enum Status { success = 0, invalid_argument = 2, not_supported = 3, not_found = 6 };

Status status_of(Device const *device) { return device->tells_all ? success : not_supported; }

} // namespace

extern "C" {

int nvmlInit_v2() { return success; }

int nvmlDeviceGetHandleByUUID(char const *uuid, Device **handle) {
  for (Device &device : devices)
    if (std::strcmp(device.uuid, uuid) == 0) {
      *handle = &device;
      return success;
    }
  return not_found;
}

int nvmlDeviceGetTotalEnergyConsumption(Device const *device, unsigned long long *millijoules) {
  auto const now = std::chrono::steady_clock::now().time_since_epoch();
  *millijoules = now / std::chrono::milliseconds(100) * 100 * device->watts;
  return device->watts > 0 ? success : not_supported;
}

int nvmlDeviceGetClockInfo(Device const * /*device*/, int clock, unsigned *megahertz) {
  *megahertz = 1410;
  return clock == 1 ? success : invalid_argument;
}

int nvmlDeviceGetPowerUsage(Device const *device, unsigned *milliwatts) {
  *milliwatts = 699'500;
  return status_of(device);
}

int nvmlDeviceGetTemperature(Device *device, int sensor, unsigned *celsius) {
  *celsius = device->readings++ == 0 ? 88 : 70;
  return sensor == 0 ? status_of(device) : invalid_argument;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Device const *device, unsigned long long *reasons) {
  constexpr unsigned long long idle = 0x1;
  constexpr unsigned long long power_cap = 0x4;
  constexpr unsigned long long software_thermal = 0x20;
  *reasons = device->readings == 1 ? software_thermal | power_cap : idle;
  return status_of(device);
}
}
