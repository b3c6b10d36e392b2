// NVML for a few made-up GPUs. As on real ones, an energy counter moves ten times a second.
// With WITHOUT_DEPRECATED it has the successors of the functions that NVML 13 deprecates, and
// otherwise only the old ones.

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

std::array<Device, 7> devices{{{"GPU-idle", true, 100},
                               {"GPU-busy", true, 400},
                               {"GPU-old", true, 0},
                               {"GPU-hot", true, 700},
                               {"GPU-sagging", true, 700, 1},
                               {"GPU-shy", false, 0},
                               {"MIG-of-busy", false, 0}}};

enum Status { success = 0, invalid_argument = 2, not_supported = 3, not_found = 6 };

Status status_of(Device const *device) { return device->tells_all ? success : not_supported; }

Status get_temperature(Device *device, unsigned sensor, unsigned *celsius) {
  *celsius = device->readings++ == 0 ? 88 : 70;
  return sensor == 0 ? status_of(device) : invalid_argument;
}

Status get_reasons(Device const *device, unsigned long long *reasons) {
  constexpr unsigned long long idle = 0x1;
  constexpr unsigned long long power_cap = 0x4;
  constexpr unsigned long long software_thermal = 0x20;
  *reasons = device->readings == 1 ? software_thermal | power_cap : idle;
  return status_of(device);
}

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

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Device const *slice, Device **handle) {
  return slice == &devices.back() ? nvmlDeviceGetHandleByUUID("GPU-busy", handle)
                                  : invalid_argument;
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

#ifdef WITHOUT_DEPRECATED
int nvmlDeviceGetTemperatureV(Device *device, unsigned *fields) { // version, sensor, temperature
  return fields[0] == 0x100000c ? get_temperature(device, fields[1], &fields[2]) : invalid_argument;
}

int nvmlDeviceGetCurrentClocksEventReasons(Device const *device, unsigned long long *reasons) {
  return get_reasons(device, reasons);
}
#else
int nvmlDeviceGetTemperature(Device *device, unsigned sensor, unsigned *celsius) {
  return get_temperature(device, sensor, celsius);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Device const *device, unsigned long long *reasons) {
  return get_reasons(device, reasons);
}
#endif
}
