#pragma once

// NVML is loaded at run time, so that the program also starts where there is none.

#include <dlfcn.h>

#include <optional>
#include <string>

namespace tilemul::app {

inline constexpr int nvml_success = 0;

/// Null if the library has no such function.
template <class Function>
Function nvml_function(void *library, char const *name) {
  return reinterpret_cast<Function>(dlsym(library, name));
}

struct NvmlGpu {
  void *library; // stays loaded for the life of the process
  void *device;
};

/// None if the library is missing, does not start, or does not know the UUID.
inline std::optional<NvmlGpu> open_nvml(std::string const &uuid, char const *file) {
  NvmlGpu gpu{dlopen(file, RTLD_NOW), nullptr};
  if (gpu.library == nullptr)
    return std::nullopt;
  auto const start = nvml_function<int (*)()>(gpu.library, "nvmlInit_v2");
  auto const look_up =
      nvml_function<int (*)(char const *, void **)>(gpu.library, "nvmlDeviceGetHandleByUUID");
  if (start == nullptr || look_up == nullptr || start() != nvml_success ||
      look_up(uuid.c_str(), &gpu.device) != nvml_success)
    return std::nullopt;
  return gpu;
}

} // namespace tilemul::app
