#include <app/product/verify.hpp>

#include <app/io/storage.hpp>
#include <app/support/errors.hpp>
#include <app/support/scalar_format.hpp>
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

/// What an entry of C should be, in arithmetic of type W.
template <class W>
struct Expected {
  W value;
  RealOf<W> magnitude; // of its terms: |alpha|·|A||B| + |beta|·|C|
  RealOf<W> peak;      // the most that any step on the way to it can reach
};

template <class W, class T>
Expected<W> expected_from(Problem<T> const &problem, W product, RealOf<W> magnitude, W added) {
  if (problem.alpha == T(0)) // as in BLAS, A and B are then not read
    product = magnitude = 0;
  W const value = W(problem.alpha) * product + added;
  if constexpr (std::is_integral_v<T>) {
    return {value, 0, 0};
  } else {
    RealOf<W> const scaled = one_norm(problem.alpha) * magnitude + one_norm(added);
    return {value, scaled, std::max(scaled, magnitude)};
  }
}

/// For an entry whose reference overflowed: long double has the range for any such sum.
template <class T, class W = Widest<T>>
Expected<W> summed_again(Problem<T> const &problem, Index i, Index j, T old) {
  W product = 0;
  long double magnitude = 0;
  for (Index p = 0; p < problem.k(); ++p) {
    W const left(conjugate_if(problem.conjugation.a, problem.a(i, p)));
    W const right(conjugate_if(problem.conjugation.b, problem.b(p, j)));
    product += left * right;
    magnitude += one_norm(left) * one_norm(right);
  }
  return expected_from(problem, product, magnitude, W(problem.beta) * W(old));
}

/// Judges floats one by one, and keeps what is to be said of them all.
template <class T>
class FloatJudge {
public:
  FloatJudge(Limit const &limit, Index k) : limit_(limit), k_(k) {}

  template <class W>
  bool passes(T value, Expected<W> const &expected) {
    using Real = RealOf<W>;
    Real const allowed = limit_.per_magnitude * expected.magnitude + limit_.absolute;
    // Whether a sum overflows, and whether Inf turns into NaN, depends on the order of its terms.
    if (!is_finite(value)) {
      ++found_.not_finite;
      return !(expected.peak * (1 + limit_.per_magnitude) < std::numeric_limits<RealOf<T>>::max());
    }
    Real const error = one_norm(W(value) - expected.value);
    found_.is_conclusive &=
        !is_too_wide<T>(double(allowed), double(one_norm(expected.value)), double(error), k_);
    found_.max_abs_error = std::max(found_.max_abs_error, double(error));
    found_.error_ratio = std::max(found_.error_ratio, error == 0 ? 0 : double(error / allowed));
    return is_finite(expected.value) && error <= allowed;
  }

  Verification summary() const { return found_; }

private:
  Limit limit_;
  Index k_;
  Verification found_;
};

/// Checks one matrix of the batch.
template <class T>
void verify_matrix(Problem<T> const &whole, Index matrix, MatrixRef<T const> const &old_c,
                   HostReference<T> const &reference, [[maybe_unused]] FloatJudge<T> &judge) {
  using W = ReferenceOf<T>;
  Problem<T> const problem = whole[matrix];
  for (Index i = 0; i < problem.m(); ++i)
    for (Index j = 0; j < problem.n(); ++j) {
      Index const at = (matrix * problem.m() + i) * problem.n() + j;
      T const value = problem.c(i, j);
      T old = problem.beta == T(0) ? T(0) : old_c.shifted(matrix * whole.batch.c_stride)(i, j);
      if (i == j && problem.coverage.structure == detail::Structure::hermitian)
        old = real_part(old);
      auto const magnitude = RealOf<W>(std::is_integral_v<T> ? 0 : reference.magnitude[at]);
      Expected<W> const expected =
          expected_from(problem, reference.product[at], magnitude, W(problem.beta) * W(old));
      bool passes = W(value) == expected.value;
      if constexpr (!std::is_integral_v<T>)
        passes = is_finite(value) && !std::isfinite(expected.peak)
                     ? judge.passes(value, summed_again(problem, i, j, old))
                     : judge.passes(value, expected);
      if (!passes)
        throw Error(ExitCode::wrong_result,
                    fmt::format("--verify: {}row {}, column {} is {}, but KokkosBlas gives {}; "
                                "nothing was written",
                                is_batched(whole) ? fmt::format("matrix {}, ", matrix + 1) : "",
                                i + 1, j + 1, printable(value), printable(expected.value)));
    }
}

} // namespace

template <class T>
Verification verify_product(Backend &backend, Problem<T> const &problem,
                            MatrixRef<T const> const &old_c, Kernel kernel) {
  if (problem.c.empty() || problem.batch.count == 0)
    return {};
  Index const entries =
      (problem.m() + problem.n()) * problem.k() +
      (std::is_integral_v<T> ? 1 : 2) * problem.batch.count * problem.m() * problem.n();
  io::require_memory(static_cast<double>(entries) * sizeof(ReferenceOf<T>), "--verify");
  HostReference<T> const reference = reference_of_host_matrices(backend, problem);

  // The textbook bound is (k + 2)u: k roundings in the sum, and one each for alpha and beta.
  // A kernel that multiplies in less than T's precision gets (k + 16)u.
  bool const is_native = detail::row(kernel).accuracy == detail::Accuracy::native;
  FloatJudge<T> judge(
      worst_case_limit<T>(problem.k() + (is_native ? 2 : 16), one_norm(problem.alpha)),
      problem.k());
  for (Index matrix = 0; matrix < problem.batch.count; ++matrix)
    verify_matrix(problem, matrix, old_c, reference, judge);
  return judge.summary();
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Verification verify_product(Backend &, Problem<T> const &, MatrixRef<T const> const &,  \
                                       Kernel);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::product
