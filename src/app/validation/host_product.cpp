#include <app/validation/host_product.hpp>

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

} // namespace

template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, MatrixRef<T const> const &a,
                                            MatrixRef<T const> const &b,
                                            detail::Conjugation conjugation) {
  std::vector<ReferenceOf<T>> left = widened(a, conjugation.a);
  std::vector<ReferenceOf<T>> right = widened(b, conjugation.b);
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
  template HostReference<T> reference_of_host_matrices(                                            \
      Backend &, MatrixRef<T const> const &, MatrixRef<T const> const &, detail::Conjugation);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
