// The C interface. Its enumerations are taken as int, since a caller may pass any value.

#include <blas/arguments.hpp>
#include <blas/errors.hpp>
#include <blas/route.hpp>

namespace tilemul::blas {
namespace {

enum : int { row_major = 101, col_major = 102 };
enum : int { no_transpose = 111, transpose = 112, conjugate_transpose = 113 };
enum : int { upper = 121, lower = 122 };

Mode mode(int flag) {
  switch (flag) {
  case no_transpose: return Mode::plain;
  case transpose: return Mode::transposed;
  case conjugate_transpose: return Mode::conjugate_transposed;
  default: return Mode::invalid;
  }
}

Triangle triangle(int flag) {
  if (flag == upper)
    return Triangle::upper;
  return flag == lower ? Triangle::lower : Triangle::invalid;
}

/// CBLAS takes a real alpha or beta by value, and a complex one by address.
template <class T>
using Passed = std::conditional_t<detail::is_complex<T>, T const *, T>;

template <class T>
T value_of(Passed<T> factor) {
  if constexpr (detail::is_complex<T>)
    return *factor;
  else
    return factor;
}

/// The arguments are the Fortran routine's, with the order in front.
template <class Call>
void run(char const *routine, int order, Call const &call) noexcept {
  if (order != row_major && order != col_major)
    report_to_c(routine, 1);
  else if (int const position = call.bad_argument())
    report_to_c(routine, position + 1);
  else
    route(routine, call.problem());
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TILEMUL_GEMM(name, T)                                                                      \
  extern "C" void name(int order, int transa, int transb, int m, int n, int k, Passed<T> alpha,    \
                       T const *a, int lda, T const *b, int ldb, Passed<T> beta, T *c, int ldc) {  \
    Operand<T const> const left{a, lda, mode(transa)};                                             \
    Operand<T const> const right{b, ldb, mode(transb)};                                            \
    run(#name, order,                                                                              \
        Gemm<T>{order == row_major,                                                                \
                m,                                                                                 \
                n,                                                                                 \
                k,                                                                                 \
                value_of<T>(alpha),                                                                \
                left,                                                                              \
                right,                                                                             \
                value_of<T>(beta),                                                                 \
                {c, ldc}});                                                                        \
  }

#define TILEMUL_RANK_K(name, structure, T, Factor)                                                 \
  extern "C" void name(int order, int uplo, int trans, int n, int k, Passed<Factor> alpha,         \
                       T const *a, int lda, Passed<Factor> beta, T *c, int ldc) {                  \
    Operand<T const> const left{a, lda, mode(trans)};                                              \
    run(#name, order,                                                                              \
        Syrk<T>{detail::Structure::structure,                                                      \
                order == row_major,                                                                \
                triangle(uplo),                                                                    \
                n,                                                                                 \
                k,                                                                                 \
                value_of<Factor>(alpha),                                                           \
                left,                                                                              \
                value_of<Factor>(beta),                                                            \
                {c, ldc}});                                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

using detail::scalars::cf32;
using detail::scalars::cf64;

TILEMUL_GEMM(cblas_sgemm, float)
TILEMUL_GEMM(cblas_dgemm, double)
TILEMUL_GEMM(cblas_cgemm, cf32)
TILEMUL_GEMM(cblas_zgemm, cf64)
TILEMUL_RANK_K(cblas_ssyrk, symmetric, float, float)
TILEMUL_RANK_K(cblas_dsyrk, symmetric, double, double)
TILEMUL_RANK_K(cblas_csyrk, symmetric, cf32, cf32)
TILEMUL_RANK_K(cblas_zsyrk, symmetric, cf64, cf64)
TILEMUL_RANK_K(cblas_cherk, hermitian, cf32, float)
TILEMUL_RANK_K(cblas_zherk, hermitian, cf64, double)

} // namespace tilemul::blas
