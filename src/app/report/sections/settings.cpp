#include <app/report/sections/settings.hpp>

namespace tilemul::app {

Settings settings_of(RunRecord const &run) {
  return {{"compiler", run.compiler},
          {"kokkos", run.kokkos},
          {"cpu", run.cpu},
          {"cpus", std::to_string(run.cpus)},
          {"isa", run.isa},
          {"binding", run.binding},
          {"blas", run.blas},
          {"blas_version", run.blas_version},
          {"blas_core", run.blas_core},
          {"blas_threads", std::to_string(run.blas_threads)},
          {"gpu", run.gpu},
          {"cuda", run.cuda},
          {"cublas", run.cublas},
          {"cublas_settings", run.cublas_settings}};
}

std::vector<Difference> differing_settings(RunRecord const &before, RunRecord const &after) {
  Settings const one = settings_of(before);
  Settings const other = settings_of(after);
  std::vector<Difference> found;
  for (std::size_t at = 0; at < one.size(); ++at)
    if (one[at] != other[at])
      found.push_back({one[at].first, one[at].second, other[at].second});
  return found;
}

} // namespace tilemul::app
