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

/// Has one rank say why the ranks are not connected.
Transport *run_apart(Launch const &launch, char const *reason) {
  if (launch.size && launch.rank == 0)
    warn(fmt::format("each of the {} ranks runs on its own: {}", *launch.size, reason));
  if (!launch.size && launch.rank == 1) // rank 0 cannot tell that there are others
    warn(fmt::format("each rank runs on its own, and those after rank 0 add their number to the "
                     "names of their files: {}",
                     reason));
  return nullptr;
}

} // namespace

Launch this_launch() {
  // The innermost launcher comes first. Under mpirun in a Slurm or Flux job, the scheduler's
  // variables describe mpirun's daemons.
  std::optional<int> const pmi_rank =
      first_set({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"});
  std::optional<int> const size =
      first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"});
  if (pmi_rank)
    return {*pmi_rank, size, true};
  return {first_set({"FLUX_TASK_RANK", "SLURM_PROCID"}).value_or(0), size.value_or(1), false};
}

Transport *connect(Launch const &launch) {
  if (launch.is_alone())
    return nullptr;
  if (!TILEMUL_HAS_MPI)
    return run_apart(launch, "this build has no MPI");
  if (!launch.offers_pmi)
    return run_apart(launch, "to join them, give srun --mpi=pmix (pmi2 for MPICH), or have your "
                             "launcher offer PMI");
  Transport *const transport = open_transport();
  int const seen = transport->size();
  if (launch.size ? seen == *launch.size : seen > 1)
    return transport;
  transport->close();
  if (!launch.size)
    return run_apart(launch, "this build's MPI does not see the others; use its own mpirun");
  throw EnvironmentError(fmt::format("the launcher started {} ranks, but MPI sees {}: use the "
                                     "mpirun of this build's MPI, or another srun --mpi",
                                     *launch.size, seen));
}

} // namespace tilemul::app
