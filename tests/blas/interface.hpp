#pragma once

// The double-precision routines as a program declares them, and calls through them.

#include <library/support/oracle.hpp>

extern "C" {
void dgemm_(char const *transa, char const *transb, int const *m, int const *n, int const *k,
            double const *alpha, double const *a, int const *lda, double const *b, int const *ldb,
            double const *beta, double *c, int const *ldc);
void dsyrk_(char const *uplo, char const *trans, int const *n, int const *k, double const *alpha,
            double const *a, int const *lda, double const *beta, double *c, int const *ldc);
void cblas_dgemm(int order, int transa, int transb, int m, int n, int k, double alpha,
                 double const *a, int lda, double const *b, int ldb, double beta, double *c,
                 int ldc);
void cblas_dsyrk(int order, int uplo, int trans, int n, int k, double alpha, double const *a,
                 int lda, double beta, double *c, int ldc);
}

namespace tilemul::test {

namespace cblas {
enum : int { row_major = 101, no_transpose = 111, transpose = 112, upper = 121, lower = 122 };
}

/// The C that the call leaves: through CBLAS if it is row-major, else through Fortran.
inline Matrix<double> blas_result(Call<double> const &call) {
  Matrix<double> result = call.c;
  auto const a = call.a.within(call.a.storage.data());
  auto const b = call.b.within(call.b.storage.data());
  auto const c = result.within(result.storage.data());
  auto const leading = [](auto const &x) { return int(std::max(x.row_stride, x.col_stride)); };
  auto const flag = [](char const *mode) {
    return *mode == 'N' ? cblas::no_transpose : cblas::transpose;
  };
  int const m = int(c.rows);
  int const n = int(c.cols);
  int const k = int(*call.mode_a == 'N' ? a.cols : a.rows);
  int const lda = leading(a);
  int const ldb = leading(b);
  int const ldc = leading(c);
  bool const lower = call.fill == Fill::lower;

  if (call.op == Op::gemm && c.col_stride == 1)
    cblas_dgemm(cblas::row_major, flag(call.mode_a), flag(call.mode_b), m, n, k, call.alpha, a.data,
                lda, b.data, ldb, call.beta, c.data, ldc);
  else if (call.op == Op::gemm)
    dgemm_(call.mode_a, call.mode_b, &m, &n, &k, &call.alpha, a.data, &lda, b.data, &ldb,
           &call.beta, c.data, &ldc);
  else if (c.col_stride == 1)
    cblas_dsyrk(cblas::row_major, lower ? cblas::lower : cblas::upper, flag(call.mode_a), n, k,
                call.alpha, a.data, lda, call.beta, c.data, ldc);
  else
    dsyrk_(lower ? "l" : "u", call.mode_a, &n, &k, &call.alpha, a.data, &lda, &call.beta, c.data,
           &ldc);
  return result;
}

/// A product of constants, which comes out the same in every order of summing.
class ExactProduct {
public:
  /// By default it is large enough for threads and for packing.
  explicit ExactProduct(Setup const &setup = {Op::gemm, 530, 520, 70}) {
    Random random(3);
    call_ = make_call<double>(setup, random);
    call_.a.fill(2);
    call_.b.fill(3);
    expected_ = call_.c;
    expected_.fill(6.0 * double(setup.k));
  }

  bool comes_out_right() const { return same_bits(blas_result(call_), expected_); }

private:
  Call<double> call_;
  Matrix<double> expected_;
};

} // namespace tilemul::test
