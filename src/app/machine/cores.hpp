#pragma once

// The CPUs that a rank runs on, by physical core.

#include <map>
#include <string>
#include <vector>

namespace tilemul::app {

/// The hardware threads in use of each core, which has the number of its first.
using Cores = std::map<int, std::vector<int>>;

/// Those of the affinity mask, or of OpenMP's places if it binds threads.
Cores own_cores();
/// If so, its places were fixed when the program was loaded.
bool openmp_binds();

/// Part `index` of `parts` equal parts. With more parts than cores, they take turns.
Cores part_of(Cores const &cores, int index, int parts);

/// Keeps every thread to the cores. Unless OMP_NUM_THREADS is set, OpenMP gets a thread for each
/// CPU.
void move_to(Cores const &cores);

/// The cores' numbers, separated by spaces.
std::string to_string(Cores const &cores);

} // namespace tilemul::app
