// The one file of the BLAS that meets Kokkos. It is loaded for the first large product.

#include <blas/gpu_module.hpp>

#include <blas/own_gpu.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <optional>
#include <string>

namespace tilemul::blas {
namespace {

/// The number of a GPU on which Kokkos can start. It would end the program on finding none, a
/// busy one, or one that the build cannot run on.
std::optional<int> usable_gpu() {
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0)
    return std::nullopt;
  int const gpu = own_gpu(count);
  cudaDeviceProp device{};
  if (cudaGetDeviceProperties(&device, gpu) != cudaSuccess ||
      !detail::kokkos_runs_on(TILEMUL_CUDA_ARCH, 10 * device.major + device.minor) ||
      cudaSetDevice(gpu) != cudaSuccess || cudaFree(nullptr) != cudaSuccess)
    return std::nullopt;
  return gpu;
#else
  return 0; // the tests let the host stand in for one
#endif
}

bool start() {
  std::optional<int> const gpu = usable_gpu();
  if (!gpu)
    return false;
  char name[] = "tilemul_blas";
  char quietly[] = "--kokkos-disable-warnings";
  std::string device = "--kokkos-device-id=" + std::to_string(*gpu);
  char *arguments[] = {name, quietly, device.data(), nullptr};
  int count = 3;
  Kokkos::initialize(count, arguments);
  return true;
}

Plan multiply(detail::ScalarType type, void const *untyped, Kernel kernel) {
  return detail::with_scalar(type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (detail::is_built<T>) {
      auto const &problem = *static_cast<detail::Problem<T> const *>(untyped);
      using Space = Kokkos::DefaultExecutionSpace;
      OffloadOptions options;
      if (detail::row(kernel).serves(type, detail::SpaceTraits<Space>::capability(Space())))
        options.kernel = kernel;
      Plan ran; // asking for it makes the log name a fallback
      options.plan = &ran;
      options.fill = problem.coverage.fill;
      return detail::offload::multiply(Space(), problem, options);
    } else {
      return Plan{};
    }
  });
}

void stop() { Kokkos::finalize(); }

} // namespace
} // namespace tilemul::blas

tilemul::blas::GpuModule const tilemul_blas_gpu_module{
    tilemul::blas::start, tilemul::blas::multiply, tilemul::blas::stop};
