// A program that calls every routine of libtilemul_blas, and links no other BLAS.

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

extern "C" {
void sgemm_(char const *, char const *, int const *, int const *, int const *, float const *,
            float const *, int const *, float const *, int const *, float const *, float *,
            int const *);
void dgemm_(char const *, char const *, int const *, int const *, int const *, double const *,
            double const *, int const *, double const *, int const *, double const *, double *,
            int const *);
void ssyrk_(char const *, char const *, int const *, int const *, float const *, float const *,
            int const *, float const *, float *, int const *);
void dsyrk_(char const *, char const *, int const *, int const *, double const *, double const *,
            int const *, double const *, double *, int const *);
void cblas_sgemm(int, int, int, int, int, int, float, float const *, int, float const *, int, float,
                 float *, int);
void cblas_dgemm(int, int, int, int, int, int, double, double const *, int, double const *, int,
                 double, double *, int);
void cblas_ssyrk(int, int, int, int, int, float, float const *, int, float, float *, int);
void cblas_dsyrk(int, int, int, int, int, double, double const *, int, double, double *, int);
}

namespace {

constexpr int row_major = 101;
constexpr int col_major = 102;
constexpr int no_trans = 111; // then CblasTrans and CblasConjTrans
constexpr int upper = 121;    // then CblasLower
constexpr char const *trans_letters = "NTC";
constexpr char const *uplo_letters = "UL";

// Each matrix is a corner of an array of ld by ld entries.
constexpr int m = 4;
constexpr int n = 3;
constexpr int k = 5;
constexpr int ld = 7;

int failures = 0;
int bad_argument = 0;

void expect(bool holds, std::string const &what) {
  if (!holds) {
    ++failures;
    std::printf("FAILED: %s\n", what.c_str());
  }
}

/// Small integers, whose products are exact.
template <class T>
std::vector<T> pattern(int seed) {
  std::vector<T> x(ld * ld);
  for (int at = 0; at < ld * ld; ++at)
    x[at] = static_cast<T>((at * at + seed * at) % 11 - 5);
  return x;
}

int offset(int order, bool transposed, int i, int j) {
  return (order == row_major) != transposed ? i * ld + j : j * ld + i;
}

/// C after an update by alpha = 2 and beta = 3 of the entries for which `is_written(i, j)`.
template <class T, class Predicate>
std::vector<T> updated(int order, std::vector<T> const &a, bool trans_a, std::vector<T> const &b,
                       bool trans_b, std::vector<T> c, Predicate const &is_written) {
  for (int i = 0; i < ld; ++i)
    for (int j = 0; j < ld; ++j) {
      T sum = 0;
      for (int p = 0; p < k; ++p)
        sum += a[offset(order, trans_a, i, p)] * b[offset(order, trans_b, p, j)];
      if (T &entry = c[offset(order, false, i, j)]; is_written(i, j))
        entry = 2 * sum + 3 * entry;
    }
  return c;
}

template <class T, class Fortran, class Cblas>
void check_gemm(std::string const &name, Fortran *fortran, Cblas *cblas) {
  T const alpha = 2;
  T const beta = 3;
  std::vector<T> const a = pattern<T>(1);
  std::vector<T> const b = pattern<T>(2);
  std::vector<T> const start = pattern<T>(3);
  std::vector<T> c;
  for (int ta = 0; ta < 3; ++ta)
    for (int tb = 0; tb < 3; ++tb) {
      auto const expected = [&](int order) {
        return updated(order, a, ta > 0, b, tb > 0, start,
                       [](int i, int j) { return i < m && j < n; });
      };
      c = start;
      fortran(trans_letters + ta, trans_letters + tb, &m, &n, &k, &alpha, a.data(), &ld, b.data(),
              &ld, &beta, c.data(), &ld);
      expect(c == expected(col_major), name + "_");
      for (int const order : {row_major, col_major}) {
        c = start;
        cblas(order, no_trans + ta, no_trans + tb, m, n, k, alpha, a.data(), ld, b.data(), ld, beta,
              c.data(), ld);
        expect(c == expected(order), "cblas_" + name);
      }
    }

  c = start;
  fortran("N", "?", &m, &n, &k, &alpha, a.data(), &ld, b.data(), &ld, &beta, c.data(), &ld);
  expect(bad_argument == 2 && c == start, name + "_ with a bad argument");
  cblas(col_major, no_trans, no_trans, m, n, -1, alpha, a.data(), ld, b.data(), ld, beta, c.data(),
        ld);
  expect(bad_argument == 6 && c == start, "cblas_" + name + " with a bad argument");
}

template <class T, class Fortran, class Cblas>
void check_syrk(std::string const &name, Fortran *fortran, Cblas *cblas) {
  T const alpha = 2;
  T const beta = 3;
  std::vector<T> const a = pattern<T>(1);
  std::vector<T> const start = pattern<T>(3);
  std::vector<T> c;
  for (int uplo = 0; uplo < 2; ++uplo)
    for (int trans = 0; trans < 3; ++trans) {
      auto const expected = [&](int order) {
        return updated(order, a, trans > 0, a, trans == 0, start, [&](int i, int j) {
          return i < n && j < n && (uplo == 0 ? i <= j : j <= i);
        });
      };
      c = start;
      fortran(uplo_letters + uplo, trans_letters + trans, &n, &k, &alpha, a.data(), &ld, &beta,
              c.data(), &ld);
      expect(c == expected(col_major), name + "_");
      for (int const order : {row_major, col_major}) {
        c = start;
        cblas(order, upper + uplo, no_trans + trans, n, k, alpha, a.data(), ld, beta, c.data(), ld);
        expect(c == expected(order), "cblas_" + name);
      }
    }

  c = start;
  fortran("?", "N", &n, &k, &alpha, a.data(), &ld, &beta, c.data(), &ld);
  expect(bad_argument == 1 && c == start, name + "_ with a bad argument");
  cblas(col_major, upper, no_trans, n, -1, alpha, a.data(), ld, beta, c.data(), ld);
  expect(bad_argument == 5 && c == start, "cblas_" + name + " with a bad argument");
}

} // namespace

extern "C" void xerbla_(char const * /*routine*/, int const *position, std::size_t /*length*/) {
  bad_argument = *position;
}

extern "C" void cblas_xerbla(int position, char const * /*routine*/, char const * /*format*/, ...) {
  bad_argument = position;
}

int main() {
  check_gemm<float>("sgemm", sgemm_, cblas_sgemm);
  check_gemm<double>("dgemm", dgemm_, cblas_dgemm);
  check_syrk<float>("ssyrk", ssyrk_, cblas_ssyrk);
  check_syrk<double>("dsyrk", dsyrk_, cblas_dsyrk);
  std::printf("%d checks failed\n", failures);
  return failures == 0 ? 0 : 1;
}
