#pragma once

// What libtilemul_blas finds in the module that holds Kokkos and the GPU's kernels.

#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::blas {

/// One thread makes all the calls, from start to stop.
struct GpuModule {
  /// Returns false if there is no GPU that the module can use.
  bool (*start)();
  /// Takes a Problem of that type, and throws as offload_gemm does. The plan has no path if the
  /// build left the type out. Where the kernel cannot run, tuned does.
  Plan (*multiply)(detail::ScalarType type, void const *problem, Kernel kernel);
  void (*stop)();
};

} // namespace tilemul::blas

extern "C" tilemul::blas::GpuModule const tilemul_blas_gpu_module;
