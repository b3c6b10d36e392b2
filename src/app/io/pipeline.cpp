#include <app/io/pipeline.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>

namespace tilemul::app::io {

// Uses OpenMP's threads, as Kokkos does. New ones would inherit the single core
// to which OMP_PROC_BIND pins the main thread.
void on_threads(std::function<void()> const &body) {
#ifdef _OPENMP
  constexpr int most_threads = 16; // more would only wait for the file
#pragma omp parallel num_threads(std::min(most_threads, omp_get_max_threads()))
#endif
  body();
}

} // namespace tilemul::app::io
