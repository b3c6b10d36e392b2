#pragma once

// Checks a call, and launches the kernel that its options name.

#include <tilemul/core/check.hpp>
#include <tilemul/core/constants.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/core/prologue.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/dispatch/fallback.hpp>
#include <tilemul/portable/scale.hpp>

// The code of each row of kernel_table.
#include <tilemul/dispatch/kernel_files.hpp>

#include <cstddef>
#include <limits>
#include <string>

namespace tilemul::detail {

/// Refuses a call that may not run, before anything is written.
template <class Space, class T>
TILEMUL_ALWAYS_INLINE void check(Space const &space, Problem<T> const &problem,
                                 Options const &options) {
  if (!are_defaults(options))
    check_options(options, problem.coverage,
                  {SignatureOf<T>::type, Space::name(), SpaceTraits<Space>::capability(space)});
  if (!passes_quick_check(problem))
    check_operands(problem);
}

/// Drops the limit on workspace for a kernel whose `launch` takes none, because it allocates
/// nothing.
template <Kernel Which, class Space, class T>
Plan launch(KernelTag<Which> kernel, Space const &space, Problem<T> const &problem,
            Options const &options, std::size_t /*max_workspace*/) {
  return launch(kernel, space, problem, options);
}

/// Queues a checked problem, which may allocate `max_workspace` bytes in the space's memory.
template <class Space, class T>
Plan enqueue(Space const &space, Problem<T> const &problem, Options const &options,
             std::size_t max_workspace) {
  auto const run_kernel = [&](Problem<T> const &product) {
    auto const kernel = static_cast<std::size_t>(options.kernel);
    return with_constant<kernel_table.size()>(kernel, [&](auto index) {
      constexpr KernelRow entry = kernel_table[decltype(index)::value];
      if constexpr (entry.types.contains(SignatureOf<T>::type))
        return launch(KernelTag<entry.kernel>{}, space, product, options, max_workspace);
      else
        return Plan{}; // the checks have refused this call
    });
  };
  return with_prologue(
      problem, [&](auto const &product) { scale(space, product); }, run_kernel);
}

template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, Options const &options) {
  check(space, problem, options);
  // Kokkos wants a std::string, and making one in each call would show in a tiny product.
  // They are never destroyed, because exit handlers may multiply.
  static auto const *const names =
      new std::string[3]{"tilemul::gemm", "tilemul::aat", "tilemul::aah"};
  ScopedRegion const region(names[static_cast<int>(problem.coverage.structure)]);
  return with_fallback_report(space, options, [&](Options const &chosen) {
    return enqueue(space, problem, chosen, std::numeric_limits<std::size_t>::max());
  });
}

} // namespace tilemul::detail
