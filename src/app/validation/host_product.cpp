#include <app/validation/host_product.hpp>

#include <app/validation/block_diagonal.hpp>

#include <algorithm>

namespace tilemul::app {
namespace {

template <class T>
std::vector<ReferenceOf<T>> widened(MatrixRef<T const> const &matrix, bool conjugates) {
  std::vector<ReferenceOf<T>> copy(matrix.rows * matrix.cols);
  for (Index i = 0; i < matrix.rows; ++i)
    for (Index j = 0; j < matrix.cols; ++j)
      copy[i * matrix.cols + j] = ReferenceOf<T>(conjugate_if(conjugates, matrix(i, j)));
  return copy;
}

/// Takes the values, so that they are freed before the next copy is made.
template <class W>
std::vector<double> norms(std::vector<W> values) {
  std::vector<double> result(values.size());
  std::transform(values.begin(), values.end(), result.begin(), one_norm<W>);
  return result;
}

template <class T>
std::vector<T> kokkosblas_product(Backend &backend, std::vector<T> const &a,
                                  std::vector<T> const &b, Index m, Index n, Index k) {
  std::vector<T> c(m * n);
  if (a.empty() || b.empty())
    return c;
  backend.use_threads(backend.default_threads());
  auto const multiply = [&](T const *x, T const *y, T *z) {
    backend.on<T>().kokkosblas(
        {1, row_major(x, m, k), row_major(y, k, n), 0, row_major(z, m, n), {}}, Layout::row);
  };
  if (backend.on_host()) {
    multiply(a.data(), b.data(), c.data());
    return c;
  }
  auto const uploaded = [&](std::vector<T> const &host) {
    Buffer<T> copy(backend, host.size());
    backend.upload(copy.data(), host.data(), host.size() * sizeof(T));
    return copy;
  };
  Buffer<T> const result = uploaded(c); // KokkosBlas may read it even with beta = 0
  multiply(uploaded(a).data(), uploaded(b).data(), result.data());
  backend.download(c.data(), result.data(), c.size() * sizeof(T));
  return c;
}

/// The products of a batch whose entries have gone through `convert`.
template <class W, class T, class Convert>
std::vector<W> batch_product(Backend &host, Problem<T> const &problem, Index group,
                             Convert const &convert) {
  std::vector<W> c(problem.batch.count * problem.m() * problem.n());
  auto const set = [&](BatchRef<W> const &to, BatchRef<T const> const &from, bool conjugates) {
    assign_on_host(to, [&](Index matrix, Index i, Index j) {
      return convert(ReferenceOf<T>(conjugate_if(conjugates, from(matrix, i, j))));
    });
  };
  multiply_in_groups(host, problem.k(), group, W(1), W(0),
                     row_major_batch(c.data(), problem.batch.count, problem.m(), problem.n()),
                     [&](BatchRef<W> const &a, BatchRef<W> const &b, Index first) {
                       set(a, batch_of_a(problem[first]), problem.conjugation.a);
                       set(b, batch_of_b(problem[first]), problem.conjugation.b);
                     });
  return c;
}

/// Whether each entry has a finite norm.
template <class T>
bool is_all_finite(BatchRef<T const> const &batch) {
  for (Index matrix = 0; matrix < batch.count; ++matrix)
    for (Index i = 0; i < batch.first.rows; ++i)
      for (Index j = 0; j < batch.first.cols; ++j)
        if (!std::isfinite(one_norm(batch(matrix, i, j))))
          return false;
  return true;
}

template <class T>
HostReference<T> reference_of_batch(Backend &host, Problem<T> const &problem) {
  using W = ReferenceOf<T>;
  if (Index const entries = problem.batch.count * problem.m() * problem.n(); problem.k() == 0)
    return {std::vector<W>(entries), std::vector<double>(entries)};
  host.use_threads(host.default_threads());
  // In a group, 0 times an Inf or a NaN would spoil the other matrices.
  Index const group =
      is_all_finite(batch_of_b(problem))
          ? group_size(host, {problem.m(), problem.n(), problem.k()}, problem.batch.count)
          : 1;
  HostReference<T> reference{batch_product<W>(host, problem, group, [](W entry) { return entry; }),
                             {}};
  if constexpr (!std::is_integral_v<T>)
    reference.magnitude = batch_product<double>(host, problem, group, one_norm<W>);
  return reference;
}

} // namespace

template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, Problem<T> const &problem) {
  if (is_batched(problem))
    return reference_of_batch(backend, problem);
  MatrixRef<T const> const &a = problem.a;
  MatrixRef<T const> const &b = problem.b;
  std::vector<ReferenceOf<T>> left = widened(a, problem.conjugation.a);
  std::vector<ReferenceOf<T>> right = widened(b, problem.conjugation.b);
  HostReference<T> reference{kokkosblas_product(backend, left, right, a.rows, b.cols, a.cols), {}};
  if constexpr (!std::is_integral_v<T>) {
    std::vector<double> const left_norms = norms(std::move(left));
    std::vector<double> const right_norms = norms(std::move(right));
    reference.magnitude =
        kokkosblas_product(backend, left_norms, right_norms, a.rows, b.cols, a.cols);
  }
  return reference;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template HostReference<T> reference_of_host_matrices(Backend &, Problem<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
