#pragma once

// What mpirun or srun has told this process, and the way to the other ranks.

#include <app/cluster/transport.hpp>

namespace tilemul::app {

struct Launch {
  int rank = 0;
  int size = 1;
  bool offers_pmi = false; // without which MPI cannot start
};

/// From the environment. A batch script that runs the program directly is no launcher.
Launch this_launch();

/// Null if the process is on its own; with a warning, if the launcher started others.
/// Throws EnvironmentError if MPI cannot be loaded, or does not see the launcher's ranks.
Transport *connect(Launch const &launch);

} // namespace tilemul::app
