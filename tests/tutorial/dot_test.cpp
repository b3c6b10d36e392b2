// Compares the tutorial's kernel with naive, on whole numbers, whose sums are exact.

#include <tilemul/tilemul.hpp>

#include <algorithm>
#include <iostream>

int main(int argc, char **argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  using Matrix = Kokkos::View<float **, Kokkos::HostSpace>;
  Matrix const a("A", 37, 53);
  Matrix const expected("expected", 37, 37);
  Matrix const c("C", 37, 37);
  std::generate_n(a.data(), a.size(), [next = 0]() mutable { return ++next % 7 - 3; });

  tilemul::Plan plan;
  auto const multiply = [&](tilemul::Kernel kernel, Matrix const &into) {
    tilemul::Options options{kernel};
    options.plan = &plan;
    tilemul::gemm("N", "T", 2, a, a, 0, into, options);
    options.fill = tilemul::Fill::lower;
    tilemul::aat("N", 3, a, 5, into, options);
    Kokkos::fence();
  };
  multiply(tilemul::Kernel::naive, expected);
  multiply(tilemul::Kernel::dot, c);

  bool const is_right = c(0, 0) > 0 && std::equal(c.data(), c.data() + c.size(), expected.data());
  std::cout << to_string(plan) << (is_right ? " is right\n" : " is wrong\n");
  return is_right && plan.path == "dot" ? 0 : 1;
}
