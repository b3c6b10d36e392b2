// A BLAS to preload. It poses as an OpenBLAS of 4 threads, and obeys the environment:
//   MOCK_FAULT     corrupt, drop, tf32, unwritten or stale in sgemm; drop-everywhere in dgemm too
//   MOCK_CORE      the name of its kernels
//   MOCK_PARALLEL  0 for no threads, 1 for pthreads, 2 for OpenMP

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

int threads = 64;
int sgemm_calls = 0;

char const *setting(char const *name, char const *fallback) {
  char const *const value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

/// To the nearest number with 10 bits of fraction.
double as_tf32(double value) {
  auto narrow = static_cast<float>(value);
  std::uint32_t bits = 0;
  std::memcpy(&bits, &narrow, sizeof bits);
  bits = (bits + 0x1000) & ~0x1fffU;
  std::memcpy(&narrow, &bits, sizeof bits);
  return narrow;
}

template <class T>
void gemm(std::string const &fault, char mode_a, char mode_b, int m, int n, int k, T alpha,
          T const *a, int lda, T const *b, int ldb, T beta, T *c, int ldc) {
  bool const rounds = fault == "tf32";
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < m; ++i) {
      bool const victim = i == m / 2 && j == n / 3;
      bool const drops = fault == "drop-everywhere" || (victim && fault == "drop");
      double sum = 0;
      for (int p = drops ? 1 : 0; p < k; ++p) {
        double const left = mode_a == 'N' ? a[i + p * lda] : a[p + i * lda];
        double const right = mode_b == 'N' ? b[p + j * ldb] : b[j + p * ldb];
        sum += rounds ? as_tf32(left) * as_tf32(right) : left * right;
      }
      if (victim && fault == "corrupt")
        sum += 0.01;
      T &entry = c[i + j * ldc];
      if (!(victim && fault == "unwritten"))
        entry = static_cast<T>(alpha * sum + (beta == 0 ? 0 : beta * entry));
    }
}

} // namespace

extern "C" {

void sgemm_(char const *mode_a, char const *mode_b, int const *m, int const *n, int const *k,
            float const *alpha, float const *a, int const *lda, float const *b, int const *ldb,
            float const *beta, float *c, int const *ldc) {
  std::fprintf(stderr, "mock sgemm with %d threads\n", threads);
  std::string const fault = setting("MOCK_FAULT", "");
  // Right at first, and then it leaves that result standing.
  if (fault != "stale" || (*m > 32 && sgemm_calls++ == 0))
    gemm(fault, *mode_a, *mode_b, *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}

void dgemm_(char const *mode_a, char const *mode_b, int const *m, int const *n, int const *k,
            double const *alpha, double const *a, int const *lda, double const *b, int const *ldb,
            double const *beta, double *c, int const *ldc) {
  std::string const fault = setting("MOCK_FAULT", "");
  gemm(fault == "drop-everywhere" ? fault : "", *mode_a, *mode_b, *m, *n, *k, *alpha, a, *lda, b,
       *ldb, *beta, c, *ldc);
}

void openblas_set_num_threads(int count) { threads = count < 4 ? count : 4; }
int openblas_get_num_threads() { return threads; }
int openblas_get_parallel() { return std::atoi(setting("MOCK_PARALLEL", "2")); }
char const *openblas_get_corename() { return setting("MOCK_CORE", "Future"); }
char const *openblas_get_config() { return "mock"; }
}
