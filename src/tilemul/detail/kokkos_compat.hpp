#pragma once

// Everything that differs between Kokkos 3.4 and 5. No other file tests a version.

#include <Kokkos_Core.hpp>

#include <string>
#include <type_traits>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace tilemul::detail {

/// The execution spaces. HIP and SYCL began in Kokkos::Experimental.
namespace spaces {
using namespace Kokkos;
#if (defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION < 40000) ||                                      \
    (defined(KOKKOS_ENABLE_SYCL) && KOKKOS_VERSION < 40500)
using namespace Kokkos::Experimental;
#endif
} // namespace spaces

/// Where Kokkos has no 16-bit type, its name stands for float, or does not exist. A dummy type then
/// takes its place, so that specialisations for it clash neither with float nor with each other.
template <class Candidate, int Dummy>
using If16Bits =
    std::conditional_t<sizeof(Candidate) == 2, Candidate, std::integral_constant<int, Dummy>>;
using KokkosHalf = If16Bits<Kokkos::Experimental::half_t, 0>;
#if KOKKOS_VERSION >= 30600
using KokkosBfloat16 = If16Bits<Kokkos::Experimental::bhalf_t, 1>;
#else
using KokkosBfloat16 = If16Bits<float, 1>;
#endif

#ifdef KOKKOS_ENABLE_SYCL
inline sycl::device sycl_device(spaces::SYCL const &space) {
#if KOKKOS_VERSION >= 30700
  return space.sycl_queue().get_device();
#else
  return space.impl_internal_space_instance()->m_queue->get_device();
#endif
}
#endif

/// Whether a Cuda build for one compute capability starts on a GPU with another. On a later
/// generation it runs from PTX, where older versions of Kokkos abort.
constexpr bool kokkos_runs_on(int built_for, int gpu) {
  return gpu >= built_for && (gpu / 10 == built_for / 10 || KOKKOS_VERSION >= 40700);
}

/// Kokkos::Profiling::ScopedRegion, which 3.4 lacks.
class ScopedRegion {
public:
  // Asking first whether a tool is loaded would take longer than these calls do without one.
  explicit ScopedRegion(std::string const &name) { Kokkos::Tools::pushRegion(name); }
  ~ScopedRegion() { Kokkos::Tools::popRegion(); }
  ScopedRegion(ScopedRegion const &) = delete;
  ScopedRegion &operator=(ScopedRegion const &) = delete;
};

/// The flag that sets the number of host threads, without its "=N".
inline constexpr char const *threads_flag =
    KOKKOS_VERSION >= 30700 ? "--kokkos-num-threads" : "--kokkos-threads";

/// Kokkos launches nothing from inside a kernel, nor on Threads from a thread outside its pool.
inline bool can_launch_on_host() {
#if defined(KOKKOS_ENABLE_OPENMP)
  return omp_get_level() == 0;
#elif defined(KOKKOS_ENABLE_THREADS)
  using namespace Kokkos::Impl;
  int const rank = Kokkos::Threads::impl_thread_pool_rank();
  return rank < Kokkos::Threads::impl_thread_pool_size() &&
#if KOKKOS_VERSION >= 40300
         ThreadsInternal::get_thread(rank)->state() == ThreadState::Inactive;
#else
         Kokkos::Threads::in_parallel() == 0;
#endif
#else
  return true;
#endif
}

/// An instance of OpenMP or Threads with the given number of threads. Only OpenMP since 4.0 can
/// have several, so any other is restarted.
template <class Space>
Space instance_with_threads(int threads) {
#if KOKKOS_VERSION >= 40000 && defined(KOKKOS_ENABLE_OPENMP)
  return Space(threads);
#else
  Space::impl_finalize();
#if KOKKOS_VERSION >= 30700
  Space::impl_initialize(Kokkos::InitializationSettings().set_num_threads(threads));
#else
  Space::impl_initialize(threads);
#endif
  return Space();
#endif
}

} // namespace tilemul::detail
