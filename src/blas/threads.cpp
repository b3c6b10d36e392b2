#include <blas/threads.hpp>

#include <algorithm>

#include <omp.h>
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace tilemul::blas {
namespace {

/// fork copies one thread, with libgomp's list of that thread's workers, for
/// which it would wait for ever. Threads that start later get lists of their own.
thread_local bool lost_its_workers = false;

bool has_had_threads() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded == 0;
#else
  return true;
#endif
}

/// At load time, because the program may use OpenMP and fork before its first product.
__attribute__((constructor)) void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { lost_its_workers = has_had_threads(); });
}

} // namespace

int Threads::size() const {
  return lost_its_workers || omp_in_parallel() ? 1 : omp_get_max_threads();
}

void Threads::launch(int workers, detail::cpu::Task task) const {
  most_used_ = std::max(most_used_, workers);
  // The whole team, whatever the work: libgomp ends the threads that a region leaves out.
#pragma omp parallel for schedule(static, 1)
  for (int worker = 0; worker < workers; ++worker)
    task(worker);
}

} // namespace tilemul::blas
