// Must not compile: CMakeLists.txt looks for each mistake's sentence, in this order.

#include <tilemul/tilemul.hpp>

template <class Data>
using View = Kokkos::View<Data, Kokkos::HostSpace>;

void mistakes(View<float **> a, View<float **> c) {
  tilemul::gemm("N", "N", 1, a, View<float *>(), 0, c);
  tilemul::gemm("N", "N", 1, a, a, 0, View<float const **>());
  tilemul::aat("N", 1, View<long **>(), 0, View<long **>());
  tilemul::aat("N", 1, View<double **>(), 0, c);
#ifdef KOKKOS_ENABLE_CUDA
  tilemul::aat(Kokkos::Cuda(), "N", 1, a, 0, c);
#endif
}
