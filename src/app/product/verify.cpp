#include <app/product/verify.hpp>

#include <app/io/storage.hpp>
#include <app/machine/memory.hpp>
#include <app/support/errors.hpp>
#include <app/validation/host_product.hpp>
#include <app/validation/limits.hpp>
#include <tilemul/core/kernels.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

template <class T>
auto printable(T value) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<std::int32_t>(value);
  else
    return value;
}

} // namespace

template <class T>
double verify_product(Backend &backend, Problem<T> const &problem, MatrixRef<T const> const &old_c,
                      Kernel kernel) {
  using W = ReferenceOf<T>;
  if (problem.c.empty())
    return 0;
  Index const entries = (problem.m() + problem.n()) * problem.k() +
                        (std::is_integral_v<T> ? 1 : 2) * problem.m() * problem.n();
  // Under a ulimit, leave room for OpenBLAS's buffer: it hangs if it cannot map one.
  bool const is_ulimited = available_host_memory().limited_by.rfind("ulimit", 0) == 0;
  double const blas_buffer = is_ulimited ? 128 << 20 : 0;
  io::require_memory(static_cast<double>(entries) * sizeof(W) + blas_buffer, "--verify");
  HostReference<T> const reference = reference_of_host_matrices(backend, problem.a, problem.b);

  // As in BLAS, a factor of 0 gives 0 even if the value is NaN.
  auto const term = [](W coefficient, W value) {
    return coefficient == W(0) ? W(0) : coefficient * value;
  };
  // The textbook bound is (k + 2)u: k roundings in the sum, and one each for alpha and beta.
  // A kernel that multiplies in less than T's precision gets (k + 16)u.
  bool const is_native = detail::row(kernel).accuracy == detail::Accuracy::native;
  Limit const limit = worst_case_limit<T>(problem.k() + (is_native ? 2 : 16), problem.alpha);
  double largest = 0;
  for (Index i = 0; i < problem.m(); ++i)
    for (Index j = 0; j < problem.n(); ++j) {
      Index const at = i * problem.n() + j;
      T const value = problem.c(i, j);
      W const added = problem.beta == T(0) ? W(0) : W(problem.beta) * old_c(i, j);
      W const expected = term(problem.alpha, reference.product[at]) + added;
      double ratio = value == expected ? 0 : HUGE_VAL;
      if constexpr (!std::is_integral_v<T>) {
        double const magnitude = term(std::fabs(problem.alpha), reference.magnitude[at]);
        if (!std::isfinite(expected)) // whether Inf turns into NaN depends on the order of the sum
          ratio = std::isfinite(value) ? HUGE_VAL : 0;
        else if (value != expected)
          ratio = distance(value, expected) / limit(magnitude + std::fabs(added), expected);
      }
      if (!(ratio <= 1))
        throw Error(ExitCode::wrong_result,
                    fmt::format("--verify: row {}, column {} is {}, but KokkosBlas gives {}; "
                                "nothing was written",
                                i + 1, j + 1, printable(value), printable(expected)));
      largest = std::max(largest, ratio);
    }
  return largest;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template double verify_product(Backend &, Problem<T> const &, MatrixRef<T const> const &, Kernel);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::product
