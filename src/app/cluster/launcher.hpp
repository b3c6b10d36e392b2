#pragma once

// What a launcher, such as mpirun or srun, has told this process, and the connection to the other
// ranks.

#include <app/cluster/transport.hpp>

#include <optional>

namespace tilemul::app {

struct Launch {
  int rank = 0;
  std::optional<int> size; // Cray PALS, for one, tells it only to MPI
  bool offers_pmi = false; // without which MPI cannot start

  bool is_alone() const { return size && *size <= 1; }
};

/// From the environment. A program that a batch script runs directly counts as one rank.
Launch this_launch();

/// Null if the process runs alone. Warns if the launcher started others that it cannot reach.
/// Throws EnvironmentError if MPI cannot be loaded, or does not see the launcher's ranks.
Transport *connect(Launch const &launch);

} // namespace tilemul::app
