// The one file of the BLAS that meets Kokkos. It is loaded for the first large product.

#include <blas/gpu_module.hpp>

#include <tilemul/detail/multiply.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::blas {
namespace {

/// Kokkos would end the program on finding no GPU, a busy one, or one of another generation.
bool has_usable_gpu() {
#ifdef KOKKOS_ENABLE_CUDA
  int major = 0;
  int minor = 0;
  return cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess &&
         cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0) == cudaSuccess &&
         major == TILEMUL_CUDA_ARCH / 10 && minor >= TILEMUL_CUDA_ARCH % 10 &&
         cudaFree(nullptr) == cudaSuccess;
#else
  return true; // the tests let the host stand in for one
#endif
}

bool start() {
  if (!has_usable_gpu())
    return false;
  char name[] = "tilemul_blas";
  char quietly[] = "--kokkos-disable-warnings";
  char *arguments[] = {name, quietly, nullptr};
  int count = 2;
  Kokkos::initialize(count, arguments);
  return true;
}

template <class T>
Plan multiply(detail::Problem<T> const &problem) {
  OffloadOptions options;
  options.fill = problem.coverage.fill;
  return detail::offload::multiply(Kokkos::DefaultExecutionSpace(), problem, options);
}

void stop() { Kokkos::finalize(); }

} // namespace
} // namespace tilemul::blas

tilemul::blas::GpuModule const tilemul_blas_gpu_module{
    tilemul::blas::start, tilemul::blas::multiply<float>, tilemul::blas::multiply<double>,
    tilemul::blas::stop};
