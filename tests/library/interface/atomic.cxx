// Must compile, with a warning for each of the three calls that write through the Atomic trait.

#include <tilemul/tilemul.hpp>

using Plain = Kokkos::View<float **, Kokkos::HostSpace>;
using Atomic = Kokkos::View<float **, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Atomic>>;

void update(Plain const &plain, Atomic const &atomic, double beta) {
  tilemul::gemm("N", "N", 1, plain, plain, 1, atomic);
  tilemul::aat(Kokkos::DefaultHostExecutionSpace(), "N", 1, plain, beta, atomic);
  tilemul::offload_gemm("N", "N", 1, plain, plain, 0.5F, atomic, {});
  tilemul::gemm("N", "N", 1, atomic, atomic, 1, plain);
}
