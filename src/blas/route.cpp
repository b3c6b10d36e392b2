#include <blas/route.hpp>

#include <blas/gpu.hpp>
#include <blas/threads.hpp>
#include <tilemul/core/prologue.hpp>
#include <tilemul/cpu/multiply.hpp>

#include <cfenv>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

/// tilemul-distributed defines this, to record what ran.
extern "C" __attribute__((weak)) void tilemul_blas_observer(char const *path, bool on_gpu);

namespace tilemul::blas {
namespace {

using detail::Index;
using detail::Problem;

/// It has no destructor, so calls still work while the program exits.
struct Settings {
  detail::cpu::Machine machine;
  Kernel gpu_kernel;
  bool verbose;
};

/// The BLAS has no way to refuse a call for its environment, so this warns and goes on.
detail::cpu::Machine chosen_machine() {
  try {
    return detail::cpu::this_machine();
  } catch (std::invalid_argument const &error) {
    std::fprintf(stderr, "%s. Using the first.\n", error.what());
    return {detail::cpu::choose_isa(""), detail::cpu::detect_caches()};
  }
}

Kernel chosen_kernel() {
  char const *const value = std::getenv("TILEMUL_KERNEL");
  std::string_view const name = value != nullptr ? value : "";
  if (name == "split")
    return Kernel::split;
  if (!name.empty() && name != "tuned")
    std::fprintf(stderr, "tilemul: TILEMUL_KERNEL is '%s', not tuned or split. Using tuned.\n",
                 value);
  return Kernel::tuned;
}

bool is_switched_on(char const *variable) {
  char const *const value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

Settings const &settings() {
  static Settings const read_once{chosen_machine(), chosen_kernel(),
                                  is_switched_on("TILEMUL_VERBOSE")};
  return read_once;
}

/// C = beta·C, for a row-major C.
template <class T>
void scale(Problem<T> const &problem) {
  Fill const fill = problem.coverage.fill;
  for (Index i = 0; i < problem.m(); ++i) {
    Index const end = fill == Fill::lower ? i + 1 : problem.n();
    for (Index j = fill == Fill::upper ? i : 0; j < end; ++j)
      problem.c(i, j) = problem.beta == T(0) ? T(0) : problem.beta * problem.c(i, j);
  }
}

void log(char const *routine, Index m, Index n, Index k, std::string_view path, bool on_gpu,
         int threads) {
  std::string const place = on_gpu ? "device=gpu" : "threads=" + std::to_string(threads);
  std::fprintf(stderr, "tilemul: %s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " path=%s %s\n",
               routine, m, n, k, std::string(path).c_str(), place.c_str());
}

} // namespace

template <class T>
void route(char const *routine, Problem<T> const &problem) {
  Threads const threads;
  bool on_gpu = false;
  auto const scale_c = [](auto const &part) { scale(part); };
  Plan const plan = detail::with_prologue(problem, scale_c, [&](Problem<T> const &product) {
    // A GPU rounds to nearest, whatever the caller has asked for.
    if (is_worth_offloading(product, threads) && std::fegetround() == FE_TONEAREST)
      if (std::string_view const path = multiply_on_gpu(product, settings().gpu_kernel);
          !path.empty()) {
        on_gpu = true;
        return Plan{path};
      }
    return detail::cpu::multiply(settings().machine, threads, product);
  });
  if (settings().verbose)
    log(routine, problem.m(), problem.n(), problem.k(), plan.path, on_gpu, threads.most_used());
  if (tilemul_blas_observer != nullptr)
    tilemul_blas_observer(std::string(plan.path).c_str(), on_gpu);
}

template void route(char const *, Problem<float> const &);
template void route(char const *, Problem<double> const &);
template void route(char const *, Problem<detail::scalars::cf32> const &);
template void route(char const *, Problem<detail::scalars::cf64> const &);

} // namespace tilemul::blas
