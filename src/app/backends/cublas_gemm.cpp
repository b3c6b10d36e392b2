#include <app/backends/cublas_gemm.hpp>

#include <KokkosKernels_config.h>

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <cublas_v2.h>
#endif

#include <algorithm>
#include <climits>
#include <optional>
#include <stdexcept>
#include <string>

namespace tilemul::app {

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS

namespace {

using detail::Index;
namespace scalars = detail::scalars;

template <class T>
constexpr cudaDataType data_type = std::is_same_v<T, scalars::f16>    ? CUDA_R_16F
                                   : std::is_same_v<T, scalars::bf16> ? CUDA_R_16BF
                                                                      : CUDA_R_8I;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error("cuBLAS failed with status " + std::to_string(int(status)));
}

cublasHandle_t handle_on(Kokkos::Cuda const &space) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    Kokkos::push_finalize_hook([] { cublasDestroy(handle); });
  }
  check(cublasSetStream(handle, space.cuda_stream()));
  return handle;
}

/// A matrix as cuBLAS, which is column-major, sees it.
struct Operand {
  cublasOperation_t mode;
  int leading_dimension;
};

/// None unless its columns or its rows are contiguous.
template <class T>
std::optional<Operand> operand_of(detail::MatrixRef<T> const &x) {
  if (std::max({x.rows, x.cols, x.row_stride, x.col_stride}) > INT_MAX)
    return std::nullopt;
  if (x.row_stride == 1 && x.col_stride >= std::max<Index>(x.rows, 1))
    return Operand{CUBLAS_OP_N, int(x.col_stride)};
  if (x.col_stride == 1 && x.row_stride >= std::max<Index>(x.cols, 1))
    return Operand{CUBLAS_OP_T, int(x.row_stride)};
  return std::nullopt;
}

/// cuBLAS does not promise that integers wrap, so it gets only sums that cannot overflow.
template <class T>
bool may_wrap(detail::Problem<T> const &problem) {
  constexpr Index largest_term = Index{128} * 128;
  return std::is_integral_v<T> &&
         (problem.alpha != 1 || problem.beta != 0 || problem.k() * largest_term > INT_MAX);
}

} // namespace

template <class T>
bool cublas_gemm(Kokkos::Cuda const &space, detail::Problem<T> const &problem) {
  std::optional<Operand> const as_given = operand_of(problem.c);
  if (!as_given || may_wrap(problem) || problem.batch.count > INT_MAX)
    return false;
  detail::Problem<T> const x = as_given->mode == CUBLAS_OP_N ? problem : problem.transposed();
  std::optional<Operand> const a = operand_of(x.a);
  std::optional<Operand> const b = operand_of(x.b);
  if (!a || !b)
    return false;

  constexpr cudaDataType input = data_type<T>;
  constexpr cudaDataType output = std::is_integral_v<T> ? CUDA_R_32I : CUDA_R_32F;
  constexpr auto sums = std::is_integral_v<T> ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F;
  int const m = int(x.m());
  int const n = int(x.n());
  int const k = int(x.k());
  int const ldc = as_given->leading_dimension;
  cublasStatus_t const status =
      x.batch.count == 1
          ? cublasGemmEx(handle_on(space), a->mode, b->mode, m, n, k, &x.alpha, x.a.data, input,
                         a->leading_dimension, x.b.data, input, b->leading_dimension, &x.beta,
                         x.c.data, output, ldc, sums, CUBLAS_GEMM_DEFAULT)
          : cublasGemmStridedBatchedEx(handle_on(space), a->mode, b->mode, m, n, k, &x.alpha,
                                       x.a.data, input, a->leading_dimension, x.batch.a_stride,
                                       x.b.data, input, b->leading_dimension, x.batch.b_stride,
                                       &x.beta, x.c.data, output, ldc, x.batch.c_stride,
                                       int(x.batch.count), sums, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
    return false;
  check(status);
  return true;
}

#else

template <class T>
bool cublas_gemm(Kokkos::Cuda const & /*space*/, detail::Problem<T> const & /*problem*/) {
  return false;
}

#endif

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template bool cublas_gemm(Kokkos::Cuda const &, detail::Problem<detail::T> const &);
TILEMUL_FOR_EACH_NARROW_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app
