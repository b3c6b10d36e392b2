#pragma once

// Where the offload path, which is plain C++, meets an execution space and its kernels.

#include <tilemul/dispatch/multiply.hpp>
#include <tilemul/dispatch/resource_pool.hpp>
#include <tilemul/offload/deep_copy_device.hpp>
#include <tilemul/offload/run.hpp>

#include <array>

#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/offload/cuda_device.hpp>
#endif

namespace tilemul::detail::offload {

template <class Space, class T, class Resources>
Plan run_on(Space const &space, Resources &resources, Problem<T> const &problem,
            OffloadOptions const &options, Trace *trace) {
  typename SpaceTraits<Space>::OffloadDevice device(space, resources, trace != nullptr);
  Launcher<T> const launch = [&](Problem<T> const &tiles, std::size_t workspace) {
    return enqueue(space, tiles, options, workspace);
  };
  std::size_t const budget =
      options.device_memory > 0 ? options.device_memory : device.default_budget();
  Tuning tuning;
  if (options.kernel == Kernel::split && std::is_same_v<RealOf<T>, double>)
    tuning.packing_kernel = residues_kernel();
  return run(device, launch, problem, budget, tuning, trace);
}

template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, OffloadOptions const &options,
              Trace *trace) {
  check(space, problem, options);
  if (!SpaceTraits<Space>::can_wait(space))
    reject("an offloaded product waits for the GPU, so a graph cannot capture it");
  constexpr std::array names{"tilemul::offload_gemm", "tilemul::offload_aat",
                             "tilemul::offload_aah"};
  ScopedRegion const region(names[static_cast<int>(problem.coverage.structure)]);
  space.fence(); // earlier work may be writing the matrices
  auto &pool = ResourcePool<typename SpaceTraits<Space>::OffloadDevice::Resources>::instance();
  // A call that throws does not release its resources to the pool, which frees them.
  auto lease = pool.acquire(space);
  Plan const plan = with_fallback_report(space, options, [&](OffloadOptions const &chosen) {
    return run_on(space, lease.front(), problem, chosen, trace);
  });
  pool.release(lease);
  return plan;
}

} // namespace tilemul::detail::offload
