// Must not compile: mistakes.cmake looks for the sentence beside each call.

#include <tilemul/tilemul.hpp>

#include <Kokkos_DualView.hpp>

#include <vector>

template <class Data>
using View = Kokkos::View<Data, Kokkos::HostSpace>;

void mistakes(View<float **> a, View<float **> c, Kokkos::DualView<float **> dual) {
  // tilemul: A is a DualView: pass A.view_device()
  tilemul::gemm("N", "N", 1, dual, a, 0, c);
  // tilemul: C is a DualView
  tilemul::offload_aat("N", 1, a, 0, dual);
  // tilemul: A is not a Kokkos::View
  tilemul::aat("N", 1, std::vector<float>(), 0, c);
  // tilemul: C must have rank 1 or 2
  tilemul::gemm("N", "N", 1, a, a, 0, View<float ***>());
  // tilemul: B must have rank 3, or rank 2 if the whole batch shares it
  tilemul::batched_gemm("N", "N", 1, a, View<float *>(), 0, View<float ***>());
  // tilemul: C must have rank 3: call gemm or aat
  tilemul::batched_aat("N", 1, a, 0, c);
  // tilemul: C is a View of const values
  tilemul::gemm("N", "N", 1, a, a, 0, View<float const **>());
  // tilemul: the scalar type of A must be float, double or int32_t
  tilemul::aat("N", 1, View<long **>(), 0, View<long **>());
  // tilemul: the scalar type of B differs from that of A
  tilemul::gemm("N", "N", 1, a, View<double **>(), 0, c);
  // tilemul: the scalar type of C differs from that of A
  tilemul::aat("N", 1, View<double **>(), 0, c);
  // tilemul: the scalar type of C must be float for 16-bit inputs, and int32_t for int8_t
  tilemul::aat("N", 1, View<tilemul::half **>(), 0, View<tilemul::half **>());
#ifdef KOKKOS_ENABLE_CUDA
  // Cuda only: tilemul: A is in memory that the execution space cannot access
  tilemul::aat(Kokkos::Cuda(), "N", 1, a, 0, c);
  // Cuda only: tilemul: B is not in host memory
  tilemul::offload_gemm("N", "N", 1, a, Kokkos::View<float **, Kokkos::Cuda>(), 0, c);
#endif
}

// Code that meets a scalar or a space without a row in its table. It is a template, because after
// an error outside one, nvcc would not go on to the calls above.
template <class Scalar, class Space>
bool needs_rows() {
  return sizeof(tilemul::detail::Problem<Scalar>) > 0 && tilemul::detail::is_host_space<Space>;
}

// NewScalar>
// NewSpace>
bool const has_rows = needs_rows<struct NewScalar, struct NewSpace>();
