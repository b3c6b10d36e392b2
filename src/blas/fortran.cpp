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
  case 't':
  case 'C':
  case 'c': return Mode::transposed;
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

extern "C" {

void sgemm_(char const *transa, char const *transb, int const *m, int const *n, int const *k,
            float const *alpha, float const *a, int const *lda, float const *b, int const *ldb,
            float const *beta, float *c, int const *ldc) {
  Operand<float const> const left{a, *lda, mode(transa)};
  Operand<float const> const right{b, *ldb, mode(transb)};
  run("sgemm", Gemm<float>{false, *m, *n, *k, *alpha, left, right, *beta, {c, *ldc}});
}

void dgemm_(char const *transa, char const *transb, int const *m, int const *n, int const *k,
            double const *alpha, double const *a, int const *lda, double const *b, int const *ldb,
            double const *beta, double *c, int const *ldc) {
  Operand<double const> const left{a, *lda, mode(transa)};
  Operand<double const> const right{b, *ldb, mode(transb)};
  run("dgemm", Gemm<double>{false, *m, *n, *k, *alpha, left, right, *beta, {c, *ldc}});
}

void ssyrk_(char const *uplo, char const *trans, int const *n, int const *k, float const *alpha,
            float const *a, int const *lda, float const *beta, float *c, int const *ldc) {
  Operand<float const> const left{a, *lda, mode(trans)};
  run("ssyrk", Syrk<float>{false, triangle(uplo), *n, *k, *alpha, left, *beta, {c, *ldc}});
}

void dsyrk_(char const *uplo, char const *trans, int const *n, int const *k, double const *alpha,
            double const *a, int const *lda, double const *beta, double *c, int const *ldc) {
  Operand<double const> const left{a, *lda, mode(trans)};
  run("dsyrk", Syrk<double>{false, triangle(uplo), *n, *k, *alpha, left, *beta, {c, *ldc}});
}

} // extern "C"

} // namespace tilemul::blas
