// The Fortran interface. The hidden lengths of its strings come last, and are not needed.

#include <blas/arguments.hpp>
#include <blas/errors.hpp>
#include <blas/route.hpp>

namespace tilemul::blas {
namespace {

Mode mode(char const *letter) {
  switch (*letter) {
  case 'N':
  case 'n': return Mode::plain;
  case 'T':
  case 't': return Mode::transposed;
  case 'C':
  case 'c': return Mode::conjugate_transposed;
  default: return Mode::invalid;
  }
}

Triangle triangle(char const *letter) {
  switch (*letter) {
  case 'L':
  case 'l': return Triangle::lower;
  case 'U':
  case 'u': return Triangle::upper;
  default: return Triangle::invalid;
  }
}

template <class Call>
void run(char const *routine, Call const &call) noexcept {
  if (int const position = call.bad_argument())
    report_to_fortran(routine, position);
  else
    route(routine, call.problem());
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TILEMUL_GEMM(name, T)                                                                      \
  extern "C" void name##_(char const *transa, char const *transb, int const *m, int const *n,      \
                          int const *k, T const *alpha, T const *a, int const *lda, T const *b,    \
                          int const *ldb, T const *beta, T *c, int const *ldc) {                   \
    Operand<T const> const left{a, *lda, mode(transa)};                                            \
    Operand<T const> const right{b, *ldb, mode(transb)};                                           \
    run(#name, Gemm<T>{false, *m, *n, *k, *alpha, left, right, *beta, {c, *ldc}});                 \
  }

#define TILEMUL_RANK_K(name, structure, T, Factor)                                                 \
  extern "C" void name##_(char const *uplo, char const *trans, int const *n, int const *k,         \
                          Factor const *alpha, T const *a, int const *lda, Factor const *beta,     \
                          T *c, int const *ldc) {                                                  \
    Operand<T const> const left{a, *lda, mode(trans)};                                             \
    run(#name, Syrk<T>{detail::Structure::structure,                                               \
                       false,                                                                      \
                       triangle(uplo),                                                             \
                       *n,                                                                         \
                       *k,                                                                         \
                       *alpha,                                                                     \
                       left,                                                                       \
                       *beta,                                                                      \
                       {c, *ldc}});                                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

using detail::scalars::cf32;
using detail::scalars::cf64;

TILEMUL_GEMM(sgemm, float)
TILEMUL_GEMM(dgemm, double)
TILEMUL_GEMM(cgemm, cf32)
TILEMUL_GEMM(zgemm, cf64)
TILEMUL_RANK_K(ssyrk, symmetric, float, float)
TILEMUL_RANK_K(dsyrk, symmetric, double, double)
TILEMUL_RANK_K(csyrk, symmetric, cf32, cf32)
TILEMUL_RANK_K(zsyrk, symmetric, cf64, cf64)
TILEMUL_RANK_K(cherk, hermitian, cf32, float)
TILEMUL_RANK_K(zherk, hermitian, cf64, double)

} // namespace tilemul::blas
