#include <app/machine/memory.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;
using Bytes = std::optional<std::size_t>;

constexpr std::size_t kib = 1024;

/// None if the file is missing or holds a word, such as "max".
Bytes number_in(fs::path const &file) {
  std::size_t number = 0;
  return std::ifstream(file) >> number ? Bytes(number) : std::nullopt;
}

/// The number on the line that starts with `key`.
Bytes field_in(fs::path const &file, std::string const &key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    std::string word;
    std::size_t number = 0;
    if (std::istringstream(line) >> word >> number && word == key)
      return number;
  }
  return std::nullopt;
}

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

struct CgroupFiles {
  char const *mount;
  char const *limit;
  char const *usage;
  char const *stat_prefix;
};
constexpr CgroupFiles cgroup_v1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_"};
constexpr CgroupFiles cgroup_v2{"sys/fs/cgroup", "memory.max", "memory.current", ""};

Bytes left_in_cgroup(fs::path const &folder, CgroupFiles const &files) {
  Bytes const limit = number_in(folder / files.limit);
  if (!limit)
    return std::nullopt;
  // Cached files count as used, but the kernel drops them when it must.
  std::size_t used = number_in(folder / files.usage).value_or(0);
  for (char const *cache : {"active_file", "inactive_file"}) {
    std::string const key = files.stat_prefix + std::string(cache);
    used = left_of(used, field_in(folder / "memory.stat", key).value_or(0));
  }
  return left_of(*limit, used);
}

/// Slurm limits the job, a few levels above the cgroup of the task.
template <class Visit>
void for_each_cgroup(fs::path const &root, Visit const &visit) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos)
      continue;
    CgroupFiles const &files = controllers.empty() ? cgroup_v2 : cgroup_v1;
    fs::path folder = root / files.mount;
    visit(folder, files);
    for (fs::path const &level : fs::path(path).relative_path())
      visit(folder /= level, files);
  }
}

Bytes left_by_ulimit(fs::path const &root, int resource, char const *usage_key) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return std::nullopt;
  return left_of(limit.rlim_cur, kib * field_in(root / "proc/self/status", usage_key).value_or(0));
}

} // namespace

AvailableMemory available_host_memory(fs::path const &root) {
  AvailableMemory least{std::numeric_limits<std::ptrdiff_t>::max(), "the address space"};
  auto const consider = [&](Bytes bytes, char const *limited_by) {
    if (bytes && *bytes < least.bytes)
      least = {*bytes, limited_by};
  };
  if (Bytes const free_kib = field_in(root / "proc/meminfo", "MemAvailable:"))
    consider(*free_kib * kib, "the machine's free memory");
  for_each_cgroup(root, [&](fs::path const &folder, CgroupFiles const &files) {
    consider(left_in_cgroup(folder, files), "the cgroup's memory limit");
  });
  consider(left_by_ulimit(root, RLIMIT_AS, "VmSize:"), "ulimit -v");
  consider(left_by_ulimit(root, RLIMIT_DATA, "VmData:"), "ulimit -d");
  return least;
}

} // namespace tilemul::app
