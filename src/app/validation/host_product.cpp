#include <app/validation/host_product.hpp>

#include <cmath>

namespace tilemul::app {
namespace {

template <class T>
std::vector<ReferenceOf<T>> widened(MatrixRef<T const> const &matrix) {
  std::vector<ReferenceOf<T>> copy(matrix.rows * matrix.cols);
  for (Index i = 0; i < matrix.rows; ++i)
    for (Index j = 0; j < matrix.cols; ++j)
      copy[i * matrix.cols + j] = matrix(i, j);
  return copy;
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
                                            MatrixRef<T const> const &b) {
  std::vector<ReferenceOf<T>> left = widened(a);
  std::vector<ReferenceOf<T>> right = widened(b);
  HostReference<T> reference{kokkosblas_product(backend, left, right, a.rows, b.cols, a.cols), {}};
  if constexpr (!std::is_integral_v<T>) {
    for (std::vector<double> *operand : {&left, &right})
      for (double &entry : *operand)
        entry = std::fabs(entry);
    reference.magnitude = kokkosblas_product(backend, left, right, a.rows, b.cols, a.cols);
  }
  return reference;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template HostReference<T> reference_of_host_matrices(Backend &, MatrixRef<T const> const &,      \
                                                       MatrixRef<T const> const &);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
