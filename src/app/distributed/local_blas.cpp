#include <app/distributed/local_blas.hpp>

#include <app/results/names.hpp>
#include <app/support/errors.hpp>
#include <app/support/stopwatch.hpp>

#include <dlfcn.h>

#include <utility>

namespace tilemul::app::distributed {
namespace {

// PBLAS is written in C, and passes no lengths with its characters.
template <class T>
using Gemm = void(char const *, char const *, int const *, int const *, int const *, T const *,
                  T const *, int const *, T const *, int const *, T const *, T *, int const *);
template <class T>
using Syrk = void(char const *, char const *, int const *, int const *, T const *, T const *,
                  int const *, T const *, T *, int const *);

struct Library {
  Gemm<float> *sgemm;
  Gemm<double> *dgemm;
  Gemm<scalars::cf32> *cgemm;
  Gemm<scalars::cf64> *zgemm;
  Syrk<float> *ssyrk;
  Syrk<double> *dsyrk;
  Syrk<scalars::cf32> *csyrk;
  Syrk<scalars::cf64> *zsyrk;
};

Library library;
LocalWork work;
bool is_largest = false; // whether the running call is the largest so far
int panel_depth = 32;    // ScaLAPACK's own

template <class Function>
bool find(void *handle, char const *symbol, Function *&function) {
  function = reinterpret_cast<Function *>(dlsym(handle, symbol));
  return function != nullptr;
}

template <class Call>
void time_call(double m, double n, double k, Call const &call) {
  is_largest = m * n * k > work.largest;
  work.largest = std::max(work.largest, m * n * k);
  work.seconds += seconds_of(call);
  ++work.calls;
}

} // namespace

void use_blas(std::string const &file) {
  void *const handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr || !find(handle, "sgemm_", library.sgemm) ||
      !find(handle, "dgemm_", library.dgemm) || !find(handle, "ssyrk_", library.ssyrk) ||
      !find(handle, "dsyrk_", library.dsyrk) || !find(handle, "cgemm_", library.cgemm) ||
      !find(handle, "zgemm_", library.zgemm) || !find(handle, "csyrk_", library.csyrk) ||
      !find(handle, "zsyrk_", library.zsyrk))
    throw EnvironmentError(std::string("cannot load the BLAS library: ") + dlerror());
}

void use_panel_depth(Index depth) { panel_depth = static_cast<int>(depth); }

LocalWork take_local_work() { return std::exchange(work, {}); }

#define TILEMUL_PASS_ON(T, gemm, syrk)                                                             \
  extern "C" void gemm##_(char const *mode_a, char const *mode_b, int const *m, int const *n,      \
                          int const *k, T const *alpha, T const *a, int const *lda, T const *b,    \
                          int const *ldb, T const *beta, std::add_pointer_t<T> c,                  \
                          int const *ldc) {                                                        \
    time_call(*m, *n, *k, [&] {                                                                    \
      library.gemm(mode_a, mode_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                  \
    });                                                                                            \
  }                                                                                                \
  extern "C" void syrk##_(char const *fill, char const *mode, int const *n, int const *k,          \
                          T const *alpha, T const *a, int const *lda, T const *beta,               \
                          std::add_pointer_t<T> c, int const *ldc) {                               \
    time_call(*n, *n, *k, [&] { library.syrk(fill, mode, n, k, alpha, a, lda, beta, c, ldc); });   \
  }
TILEMUL_PASS_ON(float, sgemm, ssyrk)
TILEMUL_PASS_ON(double, dgemm, dsyrk)
TILEMUL_PASS_ON(scalars::cf32, cgemm, csyrk)
TILEMUL_PASS_ON(scalars::cf64, zgemm, zsyrk)

/// libtilemul_blas calls this after each product.
extern "C" void tilemul_blas_observer(char const *path, bool on_gpu) {
  if (is_largest) {
    work.path = path;
    work.on_gpu = on_gpu;
  }
}

/// PBLAS asks this for the depth of its panels, whatever the block size.
extern "C" int pilaenv_(int const * /*context*/, char const * /*precision*/) { return panel_depth; }

} // namespace tilemul::app::distributed
