#pragma once

// The BLAS that KokkosBlas calls on the host. It is found at run time, because
// modules, alternatives and LD_PRELOAD all change it after the build.

#include <string>

namespace tilemul::app {

struct HostBlas {
  std::string name; // "openblas", "mkl", "blis", "flexiblas"; "blas" for any other
  std::string file; // empty if no shared library defines dgemm_
  std::string version;
  std::string core;         // the CPU that it chose its kernels for, if it tells
  bool own_threads = false; // pthreads, beside OpenMP's
  bool is_sequential = false;
  bool is_tilemul = false;
};

HostBlas const &host_blas();

void set_blas_threads(int threads);
/// 0 if the library does not tell.
int blas_threads();

/// Throws EnvironmentError if KokkosBlas would call libtilemul_blas.
void require_independent_blas();

} // namespace tilemul::app
