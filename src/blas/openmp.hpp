#pragma once

namespace tilemul::blas {

/// The entry points of an OpenMP runtime. LLVM's and Intel's offer GCC's too.
struct OpenMp {
  int (*in_parallel)();
  int (*get_max_threads)();
  int (*get_num_threads)();
  int (*get_thread_num)();
  /// What `#pragma omp parallel` compiles to.
  void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
};

/// The program's own runtime, or else libgomp. Null, after a warning, if there is neither.
///
/// It is loaded on first use, and not linked. With OMP_PROC_BIND set, loading it binds the thread
/// to one CPU, so preloading this library would bind every shell, and all that the shell starts.
OpenMp const *openmp();

} // namespace tilemul::blas
