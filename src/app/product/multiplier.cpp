#include <app/product/multiplier.hpp>

#include <app/io/source.hpp>
#include <app/product/convert.hpp>
#include <app/product/offload_batch.hpp>
#include <app/product/verify.hpp>
#include <app/support/progress.hpp>
#include <app/support/text.hpp>
#include <app/validation/limits.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

Element element_of(ScalarType type) {
  switch (type) {
  case ScalarType::f32: return Element::f32;
  case ScalarType::f64: return Element::f64;
  case ScalarType::i32: return Element::i32;
  case ScalarType::cf32: return Element::cf32;
  case ScalarType::cf64: return Element::cf64;
  case ScalarType::f16: return Element::f16;
  case ScalarType::i8: return Element::i8;
  case ScalarType::bf16: break;
  }
  throw std::logic_error("a scalar type has no element type");
}

/// A long product on the host is summed in slices of k, so that its progress can be shown.
/// They are deep enough for the extra passes over C to cost next to nothing.
template <class T>
Index slice_depth(Problem<T> const &problem) {
  constexpr double operations_per_slice = 2e11;
  constexpr Index least_depth = 2048;
  // With another alpha, the two triangles of A·Aᵀ might round their updates differently.
  if (problem.c.empty() || (problem.coverage.has_symmetry() && problem.alpha != 1))
    return problem.k();
  double const depth = operations_per_slice / (2 * static_cast<double>(problem.m() * problem.n()));
  return detail::round_up(static_cast<Index>(depth) + 1, least_depth);
}

template <class T>
Plan multiply_in_slices(InputOperations<T> &operations, Problem<T> const &problem,
                        Options const &options, io::OnProgress const &on_progress) {
  Index const step = slice_depth(problem);
  if (step >= problem.k())
    return operations.multiply(problem, options);
  Plan plan;
  for (Index done = 0; done < problem.k(); done += step) {
    on_progress(static_cast<double>(done) / static_cast<double>(problem.k()));
    Index const depth = std::min(step, problem.k() - done);
    Problem<T> slice = problem;
    slice.a = problem.a.block(0, done, problem.m(), depth);
    slice.b = problem.b.block(done, 0, depth, problem.n());
    slice.beta = done == 0 ? problem.beta : OutputOf<T>(1);
    Plan const its_plan = operations.multiply(slice, options);
    plan = done == 0 ? its_plan : plan;
  }
  return plan;
}

} // namespace

template <class T>
void Multiplier::multiply(Problem<T> const &problem) {
  ProgressTimer progress("multiplying");
  Stopwatch const watch;
  backend_.use_threads(backend_.default_threads());
  InputOperations<T> &operations = backend_.on<T>();
  if (!offloads())
    path_ = multiply_in_slices(operations, problem, options_, progress.listener()).path;
  else if (is_batched(problem))
    path_ = offload_batch(backend_, problem, options_).path;
  else
    path_ = operations.offload(problem, options_, nullptr).path;
  multiply_seconds_ += watch.seconds();
}

template <class T>
void Multiplier::verify(Problem<T> const &problem, T const *old_c) {
  std::optional<ProgressTimer> progress(std::in_place, "verifying");
  Stopwatch const watch;
  std::size_t const bytes =
      ((problem.m() + problem.n()) * problem.k() + problem.m() * problem.n()) *
      sizeof(ReferenceOf<T>);
  bool const fits =
      backend_.on_host() || (bytes < backend_.available_memory() / 10 * 9 &&
                             (options_.device_memory == 0 || bytes <= options_.device_memory));
  MatrixRef<T const> added = problem.c.as_const();
  added.data = old_c;
  Verification const found = verify_product(fits && !is_batched(problem) ? backend_ : host_,
                                            problem, added, options_.kernel);
  progress.reset();
  verify_seconds_ += watch.seconds();
  error_ratio_ = std::max(error_ratio_, found.error_ratio);
  if (found.not_finite > 0)
    warn(fmt::format(
        "--verify: {} of {} entries are not finite, because the input is not or because "
        "their sums can overflow {}",
        found.not_finite, problem.batch.count * problem.m() * problem.n(),
        detail::SignatureOf<T>::name));
  if (!found.is_conclusive) {
    warn(fmt::format("--verify: {}; the largest error is {:.3g}", too_wide, found.max_abs_error));
    is_conclusive_ = false;
  }
}

ScalarType Multiplier::input_type(Expression const &expr, ScalarType type) const {
  auto const fits = [&](ScalarType narrow) {
    return is_built(narrow) && output_type(narrow) == type &&
           expr.a.element == element_of(narrow) && (!expr.b || expr.b->element == expr.a.element);
  };
  if (options_.kernel == Kernel::split) // it takes no narrow type
    return type;
  if (fits(ScalarType::i8))
    return ScalarType::i8;
  // Tensor cores truncate as they add, which costs a long sum far more than f32's rounding does.
  bool const may_truncate = !backend_.on_host() && options_.kernel == Kernel::tuned;
  return fits(ScalarType::f16) && !may_truncate ? ScalarType::f16 : type;
}

Array Multiplier::run(Expression expr, ScalarType type) {
  Element const element = element_of(type);
  Extents const extents = expr.result_extents();
  ScalarType const input = input_type(expr, type);
  auto const convert_factors = [&](Element to) {
    convert(expr.a, to);
    if (expr.b)
      convert(*expr.b, to);
  };
  convert_factors(element_of(input));
  if (expr.c)
    convert(*expr.c, element);

  if (expr.is_hermitian && expr.c && expr.beta.value != 0)
    require_real_diagonal(*expr.c);

  Array result{"the result", extents, element, expr.c && expr.c->column_major, {}};
  if (expr.c)
    result.storage =
        verifies_ ? converted_copy(*expr.c, element).storage : std::move(expr.c->storage);
  result.allocate();

  with_built_scalar(input, [&](auto zero) {
    using Output = OutputOf<decltype(zero)>;
    multiply(expr.problem<decltype(zero)>(result));
    if (verifies_) {
      convert_factors(element);
      verify(expr.problem<Output>(result), expr.c ? expr.c->data<Output const>() : nullptr);
    }
  });
  types_ += (types_.empty() ? "" : " and ") + std::string(name(type));
  return result;
}

std::string Multiplier::method(Element result) const {
  std::string const through = types_ == name(result) ? "" : " through " + types_;
  return fmt::format("{}{} on {}, path {}", name(result), through, backend_.name(), path_);
}

std::string Multiplier::times() const {
  std::string text =
      (offloads() ? "transfer and multiply " : "multiply ") + format_seconds(multiply_seconds_);
  if (verifies_)
    text +=
        fmt::format(", verify {} ({}, error {:.2g} of the limit)", format_seconds(verify_seconds_),
                    is_conclusive_ ? "passed" : "inconclusive", error_ratio_);
  return text;
}

} // namespace tilemul::app::product
