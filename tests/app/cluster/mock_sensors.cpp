// NVML for two GPUs: one that heats up and slows down, and one that reports only its clock.

#include <array>
#include <cstring>

namespace {

struct Device {
  char const *uuid;
  bool tells_all;
  unsigned readings;
};

std::array<Device, 2> devices{{{"GPU-hot", true, 0}, {"GPU-shy", false, 0}}};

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
