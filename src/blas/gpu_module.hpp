#pragma once

// What libtilemul_blas finds in the module that holds Kokkos and the GPU's kernels.

#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::blas {

/// One thread makes all the calls, from start to stop.
struct GpuModule {
  /// Returns false if there is no GPU that the module can use.
  bool (*start)();
  /// These throw as offload_gemm does.
  Plan (*multiply_f32)(detail::Problem<float> const &);
  Plan (*multiply_f64)(detail::Problem<double> const &);
  void (*stop)();
};

} // namespace tilemul::blas

extern "C" tilemul::blas::GpuModule const tilemul_blas_gpu_module;
