// One step of CholeskyQR, with which block Krylov solvers make the columns of a tall, thin V
// orthonormal. It takes two thin products: the Gram matrix VᵀV = RᵀR, and then Q = V·R⁻¹.

#include <tilemul/tilemul.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Random.hpp>

#include <cmath>
#include <iostream>

namespace {

constexpr int rows = 200'000;
constexpr int width = 6;

using Matrix = Kokkos::View<double **, Kokkos::LayoutLeft>;
using HostMatrix = Kokkos::View<double **, Kokkos::LayoutLeft, Kokkos::HostSpace>;

HostMatrix gram_matrix(Matrix const &v) {
  Matrix const gram("V^T V", width, width);
  tilemul::aat("T", 1.0, v, 0.0, gram);
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), gram);
}

/// R⁻¹ for the upper triangular R with RᵀR = gram. It is so small that the host computes it.
HostMatrix inverse_cholesky_factor(HostMatrix const &gram) {
  HostMatrix const r("R", width, width);
  HostMatrix const inverse("R^-1", width, width);
  for (int j = 0; j < width; ++j) {
    for (int i = 0; i <= j; ++i) {
      double rest = gram(i, j);
      for (int p = 0; p < i; ++p)
        rest -= r(p, i) * r(p, j);
      r(i, j) = i == j ? std::sqrt(rest) : rest / r(i, i);
    }
    inverse(j, j) = 1 / r(j, j);
    for (int i = 0; i < j; ++i)
      for (int p = i; p < j; ++p)
        inverse(i, j) -= inverse(i, p) * r(p, j) / r(j, j);
  }
  return inverse;
}

/// In the Frobenius norm.
double distance_from_identity(HostMatrix const &x) {
  double distance = 0;
  for (int i = 0; i < width; ++i)
    for (int j = 0; j < width; ++j)
      distance = std::hypot(distance, x(i, j) - (i == j ? 1 : 0));
  return distance;
}

} // namespace

int main(int argc, char **argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Matrix const v("V", rows, width);
  Kokkos::fill_random(v, Kokkos::Random_XorShift64_Pool<>(1), 1.0);

  Matrix const inverse("R^-1", width, width);
  Kokkos::deep_copy(inverse, inverse_cholesky_factor(gram_matrix(v)));
  Matrix const q("Q", rows, width);
  tilemul::gemm("N", "N", 1.0, v, inverse, 0.0, q);

  double const error = distance_from_identity(gram_matrix(q));
  std::cout << "Q^T Q differs from the identity by " << error << '\n';
  return error < 1e-11 ? 0 : 1;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
