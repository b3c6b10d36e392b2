#pragma once

// The kernels tuned and split: the fastest path that the space has in their accuracy class.

#include <tilemul/core/kernels.hpp>
#include <tilemul/cpu/tuned.hpp>
#include <tilemul/cuda/dispatch.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/blocked/launch.hpp>
#include <tilemul/thin/launch.hpp>
#include <tilemul/thin/shapes.hpp>

#include <new>
#include <optional>

namespace tilemul::detail {

template <class Space, class T>
Plan launch_on_gpu(Accuracy accuracy, Space const &space, Problem<T> const &problem,
                   std::size_t max_workspace, FallbackReport *fallback_report) {
  if (thin::is_interleaved(problem))
    return thin::launch_interleaved(space, problem);
  if (thin::is_gemv(problem))
    return thin::launch_gemv(space, problem, max_workspace);
  if constexpr (thin::has_axpy<T>)
    if (thin::is_axpy(problem))
      return thin::launch_axpy(space, problem);

  constexpr Index largest_streamed = 48; // in a batch of larger matrices, blocked is faster
  std::optional<streaming::Layout> layout;
  if constexpr (!is_narrow<T>) // the streaming kernel keeps factors and sums in one type
    if (thin::is_worth_streaming(problem, largest_streamed))
      layout = thin::streaming_layout(space, problem, max_workspace);
  if constexpr (SpaceTraits<Space>::has_cuda_paths)
    if (std::optional<Plan> const plan =
            cuda::dispatch(space, problem, accuracy, max_workspace, fallback_report, layout))
      return *plan;
  if constexpr (!is_narrow<T>)
    if (layout)
      return thin::launch_streaming(space, problem, *layout);
  return launch(KernelTag<Kernel::blocked>{}, space, problem, Options{});
}

template <class Space, class T>
Plan launch_fastest(Accuracy accuracy, Space const &space, Problem<T> const &problem,
                    std::size_t max_workspace, FallbackReport *fallback_report) {
  if constexpr (is_host_space<Space>) {
    if constexpr (is_narrow<T>) {
      std::optional<Plan> const plan = cpu::tuned_narrow(space, problem);
      return plan ? *plan : launch(KernelTag<Kernel::blocked>{}, space, problem, Options{});
    } else {
      return cpu::tuned(space, problem);
    }
  } else {
    try {
      return launch_on_gpu(accuracy, space, problem, max_workspace, fallback_report);
    } catch (std::bad_alloc const &) {
      // C is untouched, so a plan that needs no workspace can still compute it.
      return launch_on_gpu(accuracy, space, problem, 0, fallback_report);
    }
  }
}

template <class Space, class T>
Plan launch(KernelTag<Kernel::tuned> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const & /*options*/, std::size_t max_workspace) {
  return launch_fastest(row(Kernel::tuned).accuracy, space, problem, max_workspace, nullptr);
}

/// Here options.plan is null, or a report in pinned memory: see fallback.hpp.
template <class Space, class T>
Plan launch(KernelTag<Kernel::split> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const &options, std::size_t max_workspace) {
  return launch_fastest(row(Kernel::split).accuracy, space, problem, max_workspace,
                        static_cast<FallbackReport *>(options.plan));
}

} // namespace tilemul::detail
