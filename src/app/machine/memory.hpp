#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace tilemul::app {

struct AvailableMemory {
  std::size_t bytes;
  std::string limited_by; // such as "the cgroup's memory limit"
};

/// What this process can still allocate and touch: the least that the machine,
/// its cgroups (v1 or v2, with their parents) and `ulimit -v` and `-d` leave.
/// /proc and /sys are read below `root`.
AvailableMemory available_host_memory(std::filesystem::path const &root = "/");

} // namespace tilemul::app
