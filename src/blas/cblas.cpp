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
  if (flag == transpose || flag == conjugate_transpose)
    return Mode::transposed;
  return flag == no_transpose ? Mode::plain : Mode::invalid;
}

Triangle triangle(int flag) {
  if (flag == upper)
    return Triangle::upper;
  return flag == lower ? Triangle::lower : Triangle::invalid;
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

extern "C" {

void cblas_sgemm(int order, int transa, int transb, int m, int n, int k, float alpha,
                 float const *a, int lda, float const *b, int ldb, float beta, float *c, int ldc) {
  Operand<float const> const left{a, lda, mode(transa)};
  Operand<float const> const right{b, ldb, mode(transb)};
  run("cblas_sgemm", order,
      Gemm<float>{order == row_major, m, n, k, alpha, left, right, beta, {c, ldc}});
}

void cblas_dgemm(int order, int transa, int transb, int m, int n, int k, double alpha,
                 double const *a, int lda, double const *b, int ldb, double beta, double *c,
                 int ldc) {
  Operand<double const> const left{a, lda, mode(transa)};
  Operand<double const> const right{b, ldb, mode(transb)};
  run("cblas_dgemm", order,
      Gemm<double>{order == row_major, m, n, k, alpha, left, right, beta, {c, ldc}});
}

void cblas_ssyrk(int order, int uplo, int trans, int n, int k, float alpha, float const *a, int lda,
                 float beta, float *c, int ldc) {
  Operand<float const> const left{a, lda, mode(trans)};
  run("cblas_ssyrk", order,
      Syrk<float>{order == row_major, triangle(uplo), n, k, alpha, left, beta, {c, ldc}});
}

void cblas_dsyrk(int order, int uplo, int trans, int n, int k, double alpha, double const *a,
                 int lda, double beta, double *c, int ldc) {
  Operand<double const> const left{a, lda, mode(trans)};
  run("cblas_dsyrk", order,
      Syrk<double>{order == row_major, triangle(uplo), n, k, alpha, left, beta, {c, ldc}});
}

} // extern "C"

} // namespace tilemul::blas
