#include <app/report/sections/settings.hpp>

#include <fmt/core.h>

namespace tilemul::app {

std::vector<Difference> differing_settings(RunRecord const &before, RunRecord const &after) {
  std::vector<Difference> found;
  auto const compare = [&](char const *setting, auto RunRecord::*field) {
    if (before.*field != after.*field)
      found.push_back({setting, fmt::format("{}", before.*field), fmt::format("{}", after.*field)});
  };
  compare("compiler", &RunRecord::compiler);
  compare("kokkos", &RunRecord::kokkos);
  compare("cpu", &RunRecord::cpu);
  compare("cpus", &RunRecord::cpus);
  compare("isa", &RunRecord::isa);
  compare("binding", &RunRecord::binding);
  compare("blas", &RunRecord::blas);
  compare("blas_version", &RunRecord::blas_version);
  compare("blas_core", &RunRecord::blas_core);
  compare("blas_threads", &RunRecord::blas_threads);
  compare("gpu", &RunRecord::gpu);
  compare("cuda", &RunRecord::cuda);
  compare("cublas", &RunRecord::cublas);
  return found;
}

} // namespace tilemul::app
