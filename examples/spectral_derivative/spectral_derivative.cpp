// The gradient of a field on a row of spectral elements, as two batched products.
//
// An element holds the field's values U on an n × n grid of Chebyshev points. With the matrix D
// that differentiates along one line of points, ∂U/∂x = D·U and ∂U/∂y = U·Dᵀ. All elements share D.

#include <tilemul/tilemul.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace {

constexpr int elements = 10'000;
constexpr int n = 12;
constexpr double half_width = 0.05; // of an element

using Matrix = Kokkos::View<double **>;
using Field = Kokkos::View<double ***>; // (element, i, j); on a GPU the elements are interleaved

/// The distance of a Chebyshev point from the centre of its element.
double point(int i) { return -half_width * std::cos(std::acos(-1.0) * i / (n - 1)); }

double x_of(int element, int i) { return 2 * half_width * (element % 100) + point(i); }

/// Row i holds the slopes at point i of the polynomials that are 1 at one point and 0 at the rest.
Matrix differentiation_matrix() {
  auto const weight = [](int i) { return (i % 2 == 0 ? 1.0 : -1.0) / (i % (n - 1) == 0 ? 2 : 1); };
  Matrix const d("D", n, n);
  auto const host = Kokkos::create_mirror_view(d);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      if (i != j) {
        host(i, j) = weight(j) / weight(i) / (point(i) - point(j));
        host(i, i) -= host(i, j); // a constant has no slope
      }
  Kokkos::deep_copy(d, host);
  return d;
}

/// Calls visit(value, x, y) for each point of a field in host memory.
template <class HostField, class Visit>
void for_each_point(HostField const &field, Visit const &visit) {
  for (int element = 0; element < elements; ++element)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j)
        visit(field(element, i, j), x_of(element, i), point(j));
}

template <class Function>
double largest_error(Field const &field, Function const &exact) {
  double error = 0;
  for_each_point(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field),
                 [&](double value, double x, double y) {
                   error = std::max(std::abs(value - exact(x, y)), error);
                 });
  return error;
}

} // namespace

int main(int argc, char **argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Field const u("U", elements, n, n);
  auto const host = Kokkos::create_mirror_view(u);
  for_each_point(host, [](double &value, double x, double y) { value = std::sin(x + 2 * y); });
  Kokkos::deep_copy(u, host);

  Matrix const d = differentiation_matrix();
  Field const du_dx("dU/dx", elements, n, n);
  Field const du_dy("dU/dy", elements, n, n);
  tilemul::batched_gemm("N", "N", 1.0, d, u, 0.0, du_dx);
  tilemul::batched_gemm("N", "T", 1.0, u, d, 0.0, du_dy);

  double const error =
      largest_error(du_dx, [](double x, double y) { return std::cos(x + 2 * y); }) +
      largest_error(du_dy, [](double x, double y) { return 2 * std::cos(x + 2 * y); });
  std::cout << "the gradient on " << elements << " elements is right to " << error << '\n';
  return error < 1e-10 ? 0 : 1;
} catch (std::exception const &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
