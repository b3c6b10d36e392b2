#include <app/backends/machine.hpp>

#include <app/backends/runtime.hpp>
#include <app/study/text.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/version.hpp>

#include <fmt/core.h>

#include <dlfcn.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>

namespace tilemul::app {
namespace {

std::string variable(char const *name) {
  char const *const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string now_in_utc() {
  std::time_t const now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
  return text.data();
}

std::string compiler() {
#ifdef __clang__
  return __VERSION__;
#else
  return "GCC " __VERSION__;
#endif
}

std::string cpu_model(char const *fallback) {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);)
    if (line.rfind("model name", 0) == 0 && line.find(": ") != std::string::npos)
      return line.substr(line.find(": ") + 2);
  return fallback;
}

int allowed_cpus() {
  // With OMP_PROC_BIND this thread is pinned already, and only OpenMP remembers the mask.
  if (void *const count = dlsym(RTLD_DEFAULT, "omp_get_num_procs"))
    return reinterpret_cast<int (*)()>(count)();
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 0;
}

/// Empty if threads are not bound.
std::string binding() {
  std::string settings;
  if (lower_case(variable("OMP_PROC_BIND")) == "false")
    return settings;
  for (char const *name : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"})
    if (!variable(name).empty())
      settings += fmt::format("{}{}={}", settings.empty() ? "" : " ", name, variable(name));
  return settings;
}

/// Whether OpenBLAS's kernels for `core` use narrower vectors than `isa` has.
bool is_outdated(std::string const &core, std::string const &isa) {
  auto const is_one_of = [&](std::initializer_list<char const *> cores) {
    return std::find(cores.begin(), cores.end(), lower_case(core)) != cores.end();
  };
  bool const before_avx2 = is_one_of({"katmai", "prescott", "core2", "penryn", "dunnington",
                                      "nehalem", "atom", "opteron", "barcelona", "sandybridge"});
  return (isa == "avx2" && before_avx2) ||
         (isa == "avx512" && (before_avx2 || is_one_of({"haswell", "zen"})));
}

} // namespace

RunRecord describe_machine(Backends const &backends) {
  utsname system{};
  uname(&system);
  RunRecord run;
  run.version = TILEMUL_VERSION_STRING;
  run.started = now_in_utc();
  run.host = system.nodename;
  run.compiler = compiler();
  run.kokkos = kokkos_version();
  run.cpu = cpu_model(system.machine);
  run.cpus = allowed_cpus();
  run.isa = detail::cpu::this_machine().isa.name;
  run.binding = binding();
  run.slurm_job = variable("SLURM_JOB_ID");
  if (!host_blas().file.empty()) {
    run.blas = host_blas().name;
    run.blas_version = host_blas().version;
    run.blas_core = host_blas().core;
  }
  for (Backend *const backend : backends) {
    run.backends.emplace_back(backend->name());
    if (std::optional<Gpu> const &gpu = backend->gpu()) {
      run.gpu = gpu->name;
      run.gpu_uuid = gpu->uuid;
      run.gpu_capability = gpu->capability;
      run.gpu_memory = gpu->memory;
      run.cuda = gpu->runtime;
      run.cublas = gpu->blas;
    } else {
      backend->use_threads(backend->default_threads());
      run.blas_threads = std::max(run.blas_threads, blas_threads());
    }
  }
  return run;
}

std::vector<std::string> timing_warnings(RunRecord const &machine, HostBlas const &blas,
                                         int threads) {
  std::vector<std::string> warnings;
  if (machine.cpus > 0 && threads > machine.cpus)
    warnings.push_back(fmt::format("{} threads share the {} CPU{} of the affinity mask; under "
                                   "Slurm, give srun --cpus-per-task",
                                   threads, machine.cpus, machine.cpus == 1 ? "" : "s"));
  if (threads > 1 && blas.own_threads && !machine.binding.empty())
    warnings.push_back(fmt::format("{} pins the pthreads of {} to one core, which slows the "
                                   "baseline: use its OpenMP build, or do not bind",
                                   machine.binding, blas.name));
  if (threads > 1 && blas.is_sequential)
    warnings.push_back(
        fmt::format("this {} has no threads, so the baseline on openmp uses one", blas.name));
  if (threads > 0 && is_outdated(blas.core, machine.isa))
    warnings.push_back(fmt::format("{} chose its {} kernels on a CPU with {}, which slows the "
                                   "baseline: update it, or set OPENBLAS_CORETYPE",
                                   blas.name, blas.core, machine.isa));
#ifndef __OPTIMIZE__
  warnings.emplace_back("this build is not optimised");
#endif
  return warnings;
}

int launcher_rank() {
  for (char const *name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"})
    if (!variable(name).empty())
      return std::atoi(variable(name).c_str());
  return 0;
}

} // namespace tilemul::app
