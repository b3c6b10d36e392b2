#pragma once

// Everything that differs between Kokkos 3.4 and 5. No other file tests a version.

#include <Kokkos_Core.hpp>

#include <string>

namespace tilemul::detail {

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

/// An OpenMP instance with the given number of threads. Before 4.0 there is only
/// one, which this restarts.
template <class OpenMP>
OpenMP instance_with_threads(int threads) {
#if KOKKOS_VERSION >= 40000
  return OpenMP(threads);
#else
  OpenMP::impl_finalize();
#if KOKKOS_VERSION >= 30700
  OpenMP::impl_initialize(Kokkos::InitializationSettings().set_num_threads(threads));
#else
  OpenMP::impl_initialize(threads);
#endif
  return OpenMP();
#endif
}

} // namespace tilemul::detail
