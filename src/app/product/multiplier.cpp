#include <app/product/multiplier.hpp>

#include <app/product/convert.hpp>
#include <app/product/progress.hpp>
#include <app/product/verify.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app {
namespace {

Element element_of(ScalarType type) {
  if (type == ScalarType::i32)
    return Element::i32;
  return type == ScalarType::f32 ? Element::f32 : Element::f64;
}

/// A long product on the host is summed in slices of k, so that its progress can be shown.
/// They are deep enough for the extra passes over C to cost nothing.
template <class T>
Index slice_depth(Backend const &backend, Problem<T> const &problem) {
  constexpr double operations_per_slice = 2e11;
  constexpr Index least_depth = 2048;
  // With another alpha, the two triangles of A·Aᵀ might round their updates differently.
  if (!backend.on_host() || problem.c.empty() || (problem.coverage.symmetric && problem.alpha != 1))
    return problem.k();
  double const depth = operations_per_slice / (2 * static_cast<double>(problem.m() * problem.n()));
  return detail::round_up(static_cast<Index>(depth) + 1, least_depth);
}

} // namespace

template <class T>
void Multiplier::multiply(Problem<T> const &problem) {
  StepProgress progress("multiplying");
  Index const step = slice_depth(backend_, problem);
  Index done = 0;
  do {
    Index const depth = std::min(step, problem.k() - done);
    Problem<T> slice = problem;
    slice.a = problem.a.block(0, done, problem.m(), depth);
    slice.b = problem.b.block(done, 0, depth, problem.n());
    slice.beta = done == 0 ? problem.beta : T(1);
    HostProduct const product = multiply_host_matrices(backend_, slice, options_);
    if (done == 0)
      total_.plan = product.plan;
    total_.upload_seconds += product.upload_seconds;
    total_.kernel_seconds += product.kernel_seconds;
    total_.download_seconds += product.download_seconds;
    done += depth;
    progress.listener()(static_cast<double>(done) / std::max<double>(1, problem.k()));
  } while (done < problem.k());
}

Array Multiplier::run(Job job, ScalarType type) {
  Element const element = element_of(type);
  Shape const shape = job.result_shape();
  for (Array *const array : job.arrays())
    convert(*array, element);

  Array result{"the result", shape, element, job.c && job.c->column_major, {}};
  if (job.c) {
    job.c->shape = shape;
    result.storage =
        verifies_ ? converted_copy(*job.c, element).storage : std::move(job.c->storage);
  }
  result.allocate();

  with_scalar(type, [&](auto zero) {
    using T = decltype(zero);
    Problem<T> const problem = job.problem<T>(result);
    multiply(problem);
    if (!verifies_)
      return;
    StepProgress const progress("verifying");
    MatrixRef<T const> old_c = problem.c.as_const();
    old_c.data = job.c ? job.c->data<T const>() : nullptr;
    verify_seconds_ += seconds_of([&] {
      error_ratio_ =
          std::max(error_ratio_, verify_product(backend_, problem, old_c, options_.kernel));
    });
  });
  types_ += (types_.empty() ? "" : " and ") + std::string(name(type));
  return result;
}

std::string Multiplier::method(Element result) const {
  std::string const through = types_ == name(result) ? "" : " through " + types_;
  return fmt::format("{}{} on {}, path {}", name(result), through, backend_.name(),
                     total_.plan.path);
}

} // namespace tilemul::app
