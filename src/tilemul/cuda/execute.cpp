#include <tilemul/cuda/execute.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/cuda/families.hpp>
#include <tilemul/cuda/planner.hpp>

namespace tilemul::detail::cuda {

template <class T>
void execute(Problem<T> const &problem, Plan const &plan, Stream const &stream) {
  // CMake compiles a family only for the GPUs that have its instructions.
  constexpr bool has_mma = TILEMUL_CUDA_ARCH >= 80;
  constexpr bool is_hopper = TILEMUL_CUDA_ARCH == 90;
  check(cudaSetDevice(stream.device), "selecting the GPU");

  if constexpr (has_mma && std::is_floating_point_v<T>)
    if (plan.path == path::dmma)
      return run_dmma(problem, plan, stream);
  if constexpr (has_mma && std::is_integral_v<T>)
    if (plan.path == path::imma)
      return run_imma(problem, plan, stream);
  if constexpr (is_hopper && std::is_integral_v<T>)
    if (plan.path == path::limbs)
      return run_limbs(problem, plan, stream);
  if constexpr (is_hopper && std::is_same_v<T, float>)
    if (plan.path == path::split) {
      Request fallback = request_for(problem);
      fallback.may_use_workspace = false;
      return run_split(problem, plan, choose_plan(fallback, describe(stream.device)).value(),
                       stream);
    }
  reject("this build has no path ", plan.path, " for the scalar type");
}

template void execute(Problem<float> const &, Plan const &, Stream const &);
template void execute(Problem<double> const &, Plan const &, Stream const &);
template void execute(Problem<std::uint32_t> const &, Plan const &, Stream const &);

} // namespace tilemul::detail::cuda
