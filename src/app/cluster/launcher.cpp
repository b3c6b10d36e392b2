#include <app/cluster/launcher.hpp>

#include <app/cluster/install_layout.hpp>
#include <app/machine/host.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

namespace tilemul::app {
namespace {

namespace fs = std::filesystem;

std::optional<int> first_set(std::initializer_list<char const *> variables) {
  for (char const *const name : variables)
    if (char const *const value = std::getenv(name); value != nullptr && *value != '\0')
      return std::atoi(value);
  return std::nullopt;
}

/// In an installation's library folder, or in a build tree's.
fs::path module_file() {
  fs::path const bin = fs::read_symlink("/proc/self/exe").parent_path();
  fs::path const installed = bin / TILEMUL_BIN_TO_LIB / "tilemul_mpi.so";
  return fs::exists(installed) ? installed : bin / "../lib/tilemul_mpi.so";
}

Transport *open_transport() {
  // Global, because an MPI library's plug-ins look its symbols up.
  void *const module = dlopen(module_file().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void *const open = module != nullptr ? dlsym(module, "tilemul_open_transport") : nullptr;
  if (open == nullptr)
    throw EnvironmentError(fmt::format("cannot load MPI on {}: {}", host_name(), dlerror()));
  return reinterpret_cast<decltype(&tilemul_open_transport)>(open)();
}

} // namespace

Launch this_launch() {
  // Slurm's variables come last: under mpirun in a Slurm job, they describe mpirun's daemons.
  return {first_set({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}).value_or(0),
          first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1),
          first_set({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}).has_value()};
}

Transport *connect(Launch const &launch) {
  if (launch.size <= 1)
    return nullptr;
  if (!TILEMUL_HAS_MPI || !launch.offers_pmi) {
    if (launch.rank == 0)
      warn(fmt::format("each of the {} ranks runs on its own: {}", launch.size,
                       TILEMUL_HAS_MPI ? "to join them, give srun --mpi=pmix (pmi2 for MPICH)"
                                       : "this build has no MPI"));
    return nullptr;
  }
  Transport *const transport = open_transport();
  if (transport->size() != launch.size) {
    int const seen = transport->size();
    transport->close();
    throw EnvironmentError(fmt::format("the launcher started {} ranks, but MPI sees {}: use the "
                                       "mpirun of this build's MPI, or another srun --mpi",
                                       launch.size, seen));
  }
  return transport;
}

} // namespace tilemul::app
