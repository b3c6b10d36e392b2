// Multiplies Views on the default execution space, and checks the results.

#include <tilemul/tilemul.hpp>

#include <Kokkos_Core.hpp>

#include <iostream>

namespace {

template <class Matrix>
double corner(Matrix const &matrix) {
  double value = 0;
  Kokkos::deep_copy(value, Kokkos::subview(matrix, 0, 0)); // waits for the product
  return value;
}

} // namespace

int main(int argc, char **argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  constexpr int m = 300;
  constexpr int n = 200;
  constexpr int k = 100;

  // Layouts mix freely.
  Kokkos::View<double **, Kokkos::LayoutRight> const a("A", m, k);
  Kokkos::View<double **, Kokkos::LayoutLeft> const b("B", k, n);
  Kokkos::View<double **> const c("C", m, n);
  Kokkos::View<double **> const gram("A^T A", k, k);
  Kokkos::deep_copy(a, 2.0);
  Kokkos::deep_copy(b, 3.0);

  tilemul::gemm("N", "N", 1.0, a, b, 0.0, c);

  Kokkos::DefaultExecutionSpace const space;
  tilemul::Options options;
  options.kernel = tilemul::Kernel::blocked;
  tilemul::aat(space, "T", 1.0, a, 0.0, gram, options);

  std::cout << "A B = " << corner(c) << ", A^T A = " << corner(gram) << '\n';
  return corner(c) == 6.0 * k && corner(gram) == 4.0 * m ? 0 : 1;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
