#include <app/backends/machine.hpp>

#include <app/backends/runtime.hpp>
#include <app/machine/host.hpp>
#include <app/support/text.hpp>
#include <tilemul/cpu/machine.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app {
namespace {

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
  RunRecord run = describe_host();
  run.kokkos = kokkos_version();
  run.isa = detail::cpu::this_machine().isa.name;
  if (!host_blas().file.empty()) {
    run.blas = host_blas().name;
    run.blas_version = host_blas().version;
    run.blas_core = host_blas().core;
    run.blas_file = host_blas().file;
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
      run.cublas_settings = gpu->blas.empty() ? "" : cublas_settings();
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
  bool const has_spinning_pool =
      std::count(machine.backends.begin(), machine.backends.end(), "threads") > 0;
  if (threads > 1 && has_spinning_pool && !blas.file.empty())
    warnings.push_back(fmt::format("Kokkos's Threads spin while {} runs, which slows the baseline: "
                                   "for a fair ratio, use a Kokkos with OpenMP",
                                   blas.name));
  if (threads > 1 && blas.is_sequential)
    warnings.push_back(
        fmt::format("this {} has no threads, so the baseline uses only one", blas.name));
  if (threads > 1 && !blas.is_sequential) {
    set_blas_threads(threads);
    if (int const granted = blas_threads(); granted > 0 && granted < threads)
      warnings.push_back(
          fmt::format("this {} has at most {} threads, so the baseline does not get {}", blas.name,
                      granted, threads));
  }
  if (threads > 0 && is_outdated(blas.core, machine.isa))
    warnings.push_back(fmt::format("{} chose its {} kernels on a CPU with {}, which slows the "
                                   "baseline: update it, or set OPENBLAS_CORETYPE",
                                   blas.name, blas.core, machine.isa));
#ifndef __OPTIMIZE__
  warnings.emplace_back("this build is not optimised");
#endif
  return warnings;
}

} // namespace tilemul::app
