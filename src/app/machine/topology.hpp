#pragma once

// The CPUs of this machine, as hwloc sees them. A CPU is a hardware thread.

#include <map>
#include <memory>
#include <string>
#include <vector>

struct hwloc_topology;

namespace tilemul::app {

/// CPUs grouped by physical core. A core has the number of its first CPU.
using Cores = std::map<int, std::vector<int>>;

class Topology {
public:
  /// Throws EnvironmentError if hwloc cannot discover the machine.
  Topology();

  /// Empty if the system does not name it.
  std::string cpu_model() const;
  /// The size of one L3 cache; 0 if there is none.
  std::size_t l3_bytes() const;
  /// The most L2 and L3 cache that this number of threads can use together.
  std::size_t cache_bytes(int threads) const;

  /// The CPUs in the calling thread's affinity mask.
  std::vector<int> bound_cpus() const;
  /// How many CPUs the process may use, even if OpenMP has pinned this thread to one.
  int usable_cpus() const;
  /// The cores of the affinity mask, or of OpenMP's places if it binds threads.
  Cores own_cores() const;
  /// Binds every thread to the cores. Unless OMP_NUM_THREADS is set, OpenMP gets a thread per CPU.
  void bind_process(Cores const &cores) const;

private:
  std::shared_ptr<hwloc_topology> hwloc_;
};

/// Discovered on the first call.
Topology const &topology();

/// Whether OpenMP pins its threads. It chose their CPUs when the program was loaded, so
/// bind_process cannot move them.
bool openmp_binds();

/// Part `index` of `parts` equal parts. With more parts than cores, several share a core.
Cores part_of(Cores const &cores, int index, int parts);

/// The cores' numbers, separated by spaces.
std::string to_string(Cores const &cores);

} // namespace tilemul::app
