#include <tilemul/cuda/dispatch.hpp>

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/detail/kokkos_hooks.hpp>
#include <tilemul/detail/spaces.hpp>

#include <mutex>
#include <new>

namespace tilemul::detail::cuda {
namespace {

template <class T>
std::optional<Plan> plan_and_run(Kokkos::Cuda const &space, Problem<T> const &problem,
                                 Request const &request, Plan *fallback_report) {
  std::optional<Plan> const plan = choose_plan(request, describe(space.cuda_device()));
  if (plan) {
    ScopedKernel const event(space, "tilemul::" + std::string(plan->path));
    execute(problem, *plan, {space.cuda_stream(), space.cuda_device()}, fallback_report);
  }
  return plan;
}

std::once_flag finalize_hook;

} // namespace

template <class Space, class T>
std::optional<Plan> dispatch(Space const &space, Problem<T> const &problem, Accuracy accuracy,
                             std::size_t max_workspace, Plan *fallback_report) {
  std::call_once(finalize_hook, [] { at_finalize(release_workspace); });
  try {
    return plan_and_run(space, problem, request_for(problem, accuracy, max_workspace),
                        fallback_report);
  } catch (std::bad_alloc const &) {
    return plan_and_run(space, problem, request_for(problem, accuracy, 0), fallback_report);
  }
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::optional<Plan> dispatch(Kokkos::Cuda const &, Problem<T> const &, Accuracy,        \
                                        std::size_t, Plan *);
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
