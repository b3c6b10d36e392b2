#pragma once

// Kokkos 3 uses the first GPU that it sees, so each rank is shown only its own.

#include <app/support/text.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace tilemul::app {

/// Picks a GPU from a comma-separated list, round-robin by the rank's number on its node.
inline std::string gpu_for(std::string const &visible, unsigned long local_rank) {
  std::vector<std::string> const gpus = split(visible, ',');
  return gpus.empty() ? "" : gpus[local_rank % gpus.size()];
}

/// What CUDA would number the node's GPUs: "0,1,2,3".
inline std::string all_gpus() {
  std::string list;
  int count = 0;
  std::error_code ignored;
  for (auto const &entry : std::filesystem::directory_iterator("/dev", ignored)) {
    std::string const name = entry.path().filename();
    std::string const prefix = "nvidia";
    if (name.size() > prefix.size() && name.rfind(prefix, 0) == 0 &&
        name.find_first_not_of("0123456789", prefix.size()) == std::string::npos)
      list += (list.empty() ? "" : ",") + std::to_string(count++);
  }
  return list;
}

/// Call it before MPI starts, which may start CUDA.
inline void take_own_gpu() {
  char const *const chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  std::string const visible = chosen != nullptr ? chosen : all_gpus();
  for (char const *name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                           "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
    if (char const *const rank = std::getenv(name); rank != nullptr && !visible.empty()) {
      setenv("CUDA_VISIBLE_DEVICES", gpu_for(visible, std::strtoul(rank, nullptr, 10)).c_str(), 1);
      return;
    }
}

} // namespace tilemul::app
