#include <tilemul/cuda/tuned.hpp>

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/planner.hpp>
#include <tilemul/portable/kernels.hpp>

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
Plan plan_and_run(Kokkos::Cuda const &space, Problem<T> const &problem, Request const &request) {
  std::optional<Plan> const plan = choose_plan(request, describe(space.cuda_device()));
  if (!plan)
    return portable::blocked(space, problem, Options{});
  ScopedKernel const label(space, *plan);
  execute(problem, *plan, {space.cuda_stream(), space.cuda_device()});
  return *plan;
}

} // namespace

template <class T>
Plan tuned(Kokkos::Cuda const &space, Problem<T> const &problem, Options const &options) {
  static std::once_flag hooked;
  std::call_once(hooked, [] { Kokkos::push_finalize_hook(release_workspace); });

  Request request = request_for(problem);
  request.may_split_floats = options.kernel == Kernel::split;
  try {
    return plan_and_run(space, problem, request);
  } catch (std::bad_alloc const &) {
    request.may_use_workspace = false;
    return plan_and_run(space, problem, request);
  }
}

bool can_split(Kokkos::Cuda const &space) { return has_wgmma(describe(space.cuda_device())); }

template Plan tuned(Kokkos::Cuda const &, Problem<float> const &, Options const &);
template Plan tuned(Kokkos::Cuda const &, Problem<double> const &, Options const &);
template Plan tuned(Kokkos::Cuda const &, Problem<std::uint32_t> const &, Options const &);

} // namespace tilemul::detail::cuda
