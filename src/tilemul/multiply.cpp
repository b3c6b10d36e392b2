// The catalog of kernels, and what every call does before it reaches one.

#include <tilemul/detail/multiply.hpp>

#include <tilemul/core/check.hpp>
#include <tilemul/core/errors.hpp>
#include <tilemul/core/kernel_names.hpp>
#include <tilemul/cpu/tuned.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/kernels.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/cuda/tuned.hpp>
#endif

#include <array>

namespace tilemul::detail {
namespace {

template <class Space, class T>
struct CatalogRow {
  std::string_view (*obstacle)(Space const &);
  Plan (*run)(Space const &, Problem<T> const &, Options const &);
};

template <class Space>
std::string_view runs_anywhere(Space const & /*space*/) {
  return {};
}

template <class Space, class T>
Plan tuned(Space const &space, Problem<T> const &problem, Options const & /*options*/) {
  if constexpr (is_host_space<Space>)
    return cpu::tuned(space, problem);
  else
    return portable::blocked(space, problem, Options{});
}

template <class Space>
bool can_split(Space const & /*space*/) {
  return false;
}

#ifdef KOKKOS_ENABLE_CUDA
using cuda::can_split;
using cuda::tuned;
#endif

template <class Space, class T>
std::string_view split_obstacle(Space const &space) {
  if (!std::is_same_v<T, float>)
    return "it multiplies f32 only";
  return can_split(space) ? "" : "it needs a Hopper GPU";
}

template <class Space, class T>
CatalogRow<Space, T> const &catalog_row(Kernel kernel) {
  // In the order of kernel_names.
  static constexpr std::array<CatalogRow<Space, T>, kernel_names.size()> catalog{{
      {runs_anywhere<Space>, portable::naive<Space, T>},
      {runs_anywhere<Space>, portable::tiled<Space, T>},
      {runs_anywhere<Space>, portable::blocked<Space, T>},
      {runs_anywhere<Space>, tuned},
      {split_obstacle<Space, T>, tuned}, // with one more path to choose from
  }};
  return catalog[static_cast<std::size_t>(kernel)];
}

} // namespace

template <class Space, class T>
std::string_view obstacle(Space const &space, Kernel kernel) {
  return catalog_row<Space, T>(kernel).obstacle(space);
}

template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, Options const &options) {
  check(problem, options);
  CatalogRow<Space, T> const &row = catalog_row<Space, T>(options.kernel);
  if (std::string_view const reason = row.obstacle(space); !reason.empty())
    reject("kernel ", name(options.kernel), " cannot run on ", Space::name(), ": ", reason);
  if (problem.c.empty())
    return {"empty"};

  ScopedRegion const region(problem.coverage.symmetric ? std::string("tilemul::aat")
                                                       : std::string("tilemul::gemm"));
  auto const run = [&](Problem<T> const &upright) {
    if (problem.alpha == T(0) || problem.k() == 0)
      return portable::scale(space, upright);
    return row.run(space, upright, options);
  };
  // Kernels write C along its rows.
  return problem.c.is_row_major() ? run(problem) : run(problem.transposed());
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template std::string_view obstacle<Space, T>(Space const &, Kernel);                             \
  template Plan multiply(Space const &, Problem<T> const &, Options const &);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail
