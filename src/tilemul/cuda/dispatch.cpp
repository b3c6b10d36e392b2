#include <tilemul/cuda/dispatch.hpp>

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/detail/spaces.hpp>

#include <mutex>
#include <new>

namespace tilemul::detail::cuda {
namespace {

/// Shows Kokkos Tools a kernel that Kokkos did not launch.
class ScopedKernel {
public:
  ScopedKernel(Kokkos::Cuda const &space, Plan const &plan)
      : open_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (open_)
      Kokkos::Profiling::beginParallelFor("tilemul::" + std::string(plan.path),
                                          Kokkos::Tools::Experimental::device_id(space), &id_);
  }
  ~ScopedKernel() {
    if (open_)
      Kokkos::Profiling::endParallelFor(id_);
  }
  ScopedKernel(ScopedKernel const &) = delete;
  ScopedKernel &operator=(ScopedKernel const &) = delete;

private:
  bool open_;
  std::uint64_t id_ = 0;
};

template <class T>
std::optional<Plan> plan_and_run(Kokkos::Cuda const &space, Problem<T> const &problem,
                                 Request const &request) {
  std::optional<Plan> const plan = choose_plan(request, describe(space.cuda_device()));
  if (plan) {
    ScopedKernel const label(space, *plan);
    execute(problem, *plan, {space.cuda_stream(), space.cuda_device()});
  }
  return plan;
}

std::once_flag finalize_hook;

} // namespace

template <class Space, class T>
std::optional<Plan> dispatch(Space const &space, Problem<T> const &problem, Accuracy accuracy,
                             std::size_t max_workspace) {
  std::call_once(finalize_hook, [] { Kokkos::push_finalize_hook(release_workspace); });
  try {
    return plan_and_run(space, problem, request_for(problem, accuracy, max_workspace));
  } catch (std::bad_alloc const &) {
    return plan_and_run(space, problem, request_for(problem, accuracy, 0));
  }
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template std::optional<Plan> dispatch(Kokkos::Cuda const &, Problem<T> const &, Accuracy,        \
                                        std::size_t);
TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cuda

int tilemul::detail::SpaceTraits<Kokkos::Cuda>::capability(Kokkos::Cuda const &space) {
  return cuda::describe(space.cuda_device()).capability;
}
