#pragma once

// The double-precision routines as a program declares them, and calls through them.

#include <library/support/oracle.hpp>

#include <algorithm>

#include <pthread.h>

extern "C" {
void dgemm_(char const *transa, char const *transb, int const *m, int const *n, int const *k,
            double const *alpha, double const *a, int const *lda, double const *b, int const *ldb,
            double const *beta, double *c, int const *ldc);
void dsyrk_(char const *uplo, char const *trans, int const *n, int const *k, double const *alpha,
            double const *a, int const *lda, double const *beta, double *c, int const *ldc);
void zgemm_(char const *transa, char const *transb, int const *m, int const *n, int const *k,
            void const *alpha, void const *a, int const *lda, void const *b, int const *ldb,
            void const *beta, void *c, int const *ldc);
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

/// Runs `body` on a thread with a 32 KiB stack, and returns what it returns.
inline bool on_a_small_stack(bool (*body)()) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 10);
  pthread_attr_setguardsize(&attributes, 1 << 20); // so that no frame can step over it
  auto const start = [](void *function) {
    return (*static_cast<bool (**)()>(function))() ? function : nullptr;
  };
  pthread_t thread{};
  void *result = nullptr;
  if (pthread_create(&thread, &attributes, start, static_cast<void *>(&body)) == 0)
    pthread_join(thread, &result);
  pthread_attr_destroy(&attributes);
  return result != nullptr;
}

/// Whether every entry of an n × n product of `left` and `right`, with one term each, is `wanted`.
inline bool every_product_is(int n, int k, double left, double right, double wanted) {
  std::vector<double> a(std::size_t(n) * k);
  std::vector<double> const b(a.size(), right);
  std::vector<double> c(std::size_t(n) * n, 1);
  std::fill_n(a.begin(), n, left);
  double const one = 1;
  double const zero = 0;
  dgemm_("N", "N", &n, &n, &k, &one, a.data(), &n, b.data(), &k, &zero, c.data(), &n);
  return std::all_of(c.begin(), c.end(), [&](double entry) { return entry == wanted; });
}

/// (1 + ε)² lies just above 1 + 2ε.
inline bool rounds_upward(int n, int k) {
  constexpr double epsilon = 0x1p-52;
  return every_product_is(n, k, 1 + epsilon, 1 + epsilon, 1 + 3 * epsilon);
}

} // namespace tilemul::test
