#include <app/study/host_product.hpp>

#include <app/study/stopwatch.hpp>

#include <cmath>

namespace tilemul::app {
namespace {

/// The number of elements from a matrix's first entry to its last.
template <class T>
Index span(MatrixRef<T> const &x) {
  return x.empty() ? 0 : (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride + 1;
}

template <class T>
MatrixRef<T> moved_to(T *data, MatrixRef<T> matrix) {
  matrix.data = data;
  return matrix;
}

/// Calls `product` with the problem as it lies in the backend's memory.
template <class T, class Product>
HostProduct in_backend_memory(Backend &backend, Problem<T> const &host, Product const &product) {
  backend.use_threads(backend.default_threads());
  HostProduct result;
  if (backend.on_host()) {
    result.kernel_seconds = seconds_of([&] { result.plan = product(host); });
    return result;
  }

  Stopwatch const upload;
  auto const copy_of = [&](MatrixRef<T const> const &matrix) {
    Buffer<T> copy(backend, span(matrix));
    backend.upload(copy.data(), matrix.data, span(matrix) * sizeof(T));
    return copy;
  };
  bool const overwrites_span =
      host.beta == T(0) && host.coverage.fill == Fill::full && span(host.c) == host.m() * host.n();
  Buffer<T> const a = copy_of(host.a);
  Buffer<T> const b = host.coverage.symmetric ? a : copy_of(host.b);
  Buffer<T> const c =
      overwrites_span ? Buffer<T>(backend, span(host.c)) : copy_of(host.c.as_const());
  result.upload_seconds = upload.seconds();

  Problem<T> device = host;
  device.a = moved_to<T const>(a.data(), host.a);
  device.b = moved_to<T const>(b.data(), host.b);
  device.c = moved_to(c.data(), host.c);
  result.kernel_seconds = seconds_of([&] { result.plan = product(device); });
  result.download_seconds =
      seconds_of([&] { backend.download(host.c.data, c.data(), span(host.c) * sizeof(T)); });
  return result;
}

template <class T>
std::vector<Wide<T>> widened(MatrixRef<T const> const &matrix) {
  std::vector<Wide<T>> copy(matrix.rows * matrix.cols);
  for (Index i = 0; i < matrix.rows; ++i)
    for (Index j = 0; j < matrix.cols; ++j)
      copy[i * matrix.cols + j] = matrix(i, j);
  return copy;
}

} // namespace

template <class T>
HostProduct multiply_host_matrices(Backend &backend, Problem<T> const &problem,
                                   Options const &options) {
  return in_backend_memory(backend, problem, [&](Problem<T> const &resident) {
    return backend.on<T>().multiply(resident, options);
  });
}

template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, MatrixRef<T const> const &a,
                                            MatrixRef<T const> const &b) {
  using W = Wide<T>;
  std::vector<W> left = widened(a);
  std::vector<W> right = widened(b);
  auto const product = [&] {
    std::vector<W> c(a.rows * b.cols);
    Problem<W> const problem{1,
                             row_major<W const>(left.data(), a.rows, a.cols),
                             row_major<W const>(right.data(), b.rows, b.cols),
                             0,
                             row_major(c.data(), a.rows, b.cols),
                             {}};
    if (!a.empty() && !b.empty())
      in_backend_memory(backend, problem, [&](Problem<W> const &resident) {
        backend.on<W>().kokkosblas(resident, Layout::row);
        return Plan{};
      });
    return c;
  };

  HostReference<T> reference{product(), {}};
  if constexpr (!std::is_integral_v<T>) {
    for (std::vector<W> *operand : {&left, &right})
      for (W &entry : *operand)
        entry = std::fabs(entry);
    reference.magnitude = product();
  }
  return reference;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template HostProduct multiply_host_matrices(Backend &, Problem<T> const &, Options const &);     \
  template HostReference<T> reference_of_host_matrices(Backend &, MatrixRef<T const> const &,      \
                                                       MatrixRef<T const> const &);
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)
TILEMUL_INSTANTIATE(std::uint32_t)

} // namespace tilemul::app
