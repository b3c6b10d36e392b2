#include <tilemul/cuda/dispatch.hpp>

#include <tilemul/core/plan_cache.hpp>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/detail/kokkos_hooks.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/thin/shapes.hpp>
#include <tilemul/thin/streaming/planner.hpp>

#include <limits>
#include <mutex>
#include <tuple>
#include <variant>

namespace tilemul::detail::cuda {
namespace {

/// None of these paths, square tiles, or the streaming kernel on the tensor cores.
using Choice = std::variant<std::monostate, Plan, streaming::Layout>;

template <class T>
Choice choose(Problem<T> const &problem, Request const &request, streaming::Request const &shape,
              std::optional<streaming::Layout> const &rival, Device const &device) {
  constexpr double never = std::numeric_limits<double>::infinity();
  auto const seconds = [&](std::optional<streaming::Layout> const &layout,
                           streaming::Geometry const &geometry) {
    return layout ? streaming_seconds(request, *layout, geometry, device) : never;
  };
  std::vector<Candidate> const tiled = candidates(request, device);
  double const of_tiles = tiled.empty() ? never : fastest(tiled).seconds;
  double const of_rival = seconds(rival, streaming::portable_geometry(sizeof(T), 0));

  if (has_mma_streaming<T> && thin::is_worth_streaming(problem, largest_streamed_with_mma<T>)) {
    auto const layout = mma_streaming_layout(request.type, shape, device);
    if (layout && seconds(layout, mma_streaming_geometry()) < std::min(of_tiles, of_rival))
      return *layout;
  }
  return of_tiles < of_rival ? Choice(fastest(tiled).plan) : Choice();
}

} // namespace

void release_workspace_at_finalize() {
  static std::once_flag hook;
  std::call_once(hook, [] { at_finalize(release_workspace); });
}

template <class Space, class T>
std::optional<Plan> dispatch(Space const &space, Problem<T> const &problem, Accuracy accuracy,
                             std::size_t max_workspace, FallbackReport *fallback_report,
                             std::optional<streaming::Layout> const &rival) {
  release_workspace_at_finalize();
  Stream const stream{space.cuda_stream(), space.cuda_device()};
  Request const request = request_for(problem, accuracy, max_workspace);
  streaming::Request const shape = streaming::request_for(problem, max_workspace);
  // The rival follows from the shape and the device.
  static PlanCache<std::tuple<Request, streaming::Request, int>, Choice> cache;
  Choice const choice = cache.get({request, shape, stream.device}, [&] {
    return choose(problem, request, shape, rival, describe(stream.device));
  });

  if constexpr (has_mma_streaming<T>)
    if (auto const *const layout = std::get_if<streaming::Layout>(&choice)) {
      ScopedKernel const event(space, "tilemul::streaming_dmma");
      run_streaming(problem, *layout, stream);
      return Plan{"streaming_dmma", 0, 0, 0, layout->splits()};
    }
  Plan const *const plan = std::get_if<Plan>(&choice);
  if (plan == nullptr)
    return std::nullopt;
  ScopedKernel const event(space, "tilemul::" + std::string(plan->path));
  execute(problem, *plan, stream, fallback_report);
  return *plan;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::optional<Plan> dispatch(Kokkos::Cuda const &, Problem<T> const &, Accuracy,        \
                                        std::size_t, FallbackReport *,                             \
                                        std::optional<streaming::Layout> const &);
TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cuda

namespace tilemul::detail {

using CudaTraits = SpaceTraits<Kokkos::Cuda>;

Multiprocessor CudaTraits::multiprocessor(Kokkos::Cuda const &space) {
  return cuda::describe(space.cuda_device()).multiprocessor;
}

int CudaTraits::processors(Kokkos::Cuda const &space) {
  return cuda::describe(space.cuda_device()).multiprocessors;
}

int CudaTraits::capability(Kokkos::Cuda const &space) {
  return cuda::describe(space.cuda_device()).capability;
}

bool CudaTraits::can_wait(Kokkos::Cuda const &space) {
  return !cuda::is_capturing(space.cuda_stream());
}

} // namespace tilemul::detail
