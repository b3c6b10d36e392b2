#pragma once

#include <cstdlib>
#include <initializer_list>

namespace tilemul::blas {

/// Which of the visible GPUs this process is to use: the one that Kokkos was told to use, or one
/// by the rank's number on its node, so that ranks do not all share the first.
inline int own_gpu(int count) {
  if (char const *const chosen = std::getenv("KOKKOS_DEVICE_ID"))
    return std::atoi(chosen);
  for (char const *const name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                 "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
    if (char const *const rank = std::getenv(name))
      return std::atoi(rank) % count;
  return 0;
}

} // namespace tilemul::blas
