#include <blas/threads.hpp>

#include <blas/openmp.hpp>

#include <algorithm>
#include <climits>
#include <cstdlib>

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

/// Those who limit the threads of their BLAS mean this one too, unless they have told OpenMP.
int read_thread_limit() {
  auto const count_in = [](char const *variable) {
    char const *const value = std::getenv(variable);
    return value != nullptr ? std::strtol(value, nullptr, 10) : 0;
  };
  long limit = INT_MAX;
  if (count_in("OMP_NUM_THREADS") <= 0)
    for (char const *const variable :
         {"OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"})
      if (long const count = count_in(variable); count > 0)
        limit = std::min(limit, count);
  return static_cast<int>(limit);
}

} // namespace

int Threads::size() const {
  static int const limit = read_thread_limit();
  if (limit == 1 || lost_its_workers || openmp() == nullptr || openmp()->in_parallel() != 0)
    return 1;
  return std::min(limit, openmp()->get_max_threads());
}

void Threads::launch(int workers, detail::cpu::Task task) const {
  most_used_ = std::max(most_used_, workers);
  auto share_of_a_thread = [&, &omp = *openmp()] {
    for (int worker = omp.get_thread_num(); worker < workers; worker += omp.get_num_threads())
      task(worker);
  };
  auto const body = [](void *share) { (*static_cast<decltype(share_of_a_thread) *>(share))(); };
  // The whole team, whatever the work: libgomp ends the threads that a region leaves out.
  openmp()->parallel(body, &share_of_a_thread, size(), 0);
}

} // namespace tilemul::blas
