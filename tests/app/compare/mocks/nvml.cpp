// NVML for three GPUs: one draws 100 W, one 400 W, and one has no energy counter.
// As on real ones, a counter moves only ten times a second.

#include <array>
#include <chrono>
#include <cstring>

namespace {

struct Device {
  char const *uuid;
  int watts;
};

std::array<Device, 3> devices{{{"GPU-idle", 100}, {"GPU-busy", 400}, {"GPU-old", 0}}};

enum Status { success = 0, not_supported = 3, not_found = 6 };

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
}
