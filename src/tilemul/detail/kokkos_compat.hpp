#pragma once

// Everything that differs between Kokkos 3.4 and 5. No other file tests a version.

#include <Kokkos_Core.hpp>

#include <string>

namespace tilemul::detail {

/// Kokkos::Profiling::ScopedRegion, which 3.4 lacks.
class ScopedRegion {
public:
  explicit ScopedRegion(char const *name) : open_(Kokkos::Profiling::profileLibraryLoaded()) {
    if (open_)
      Kokkos::Profiling::pushRegion(name);
  }
  ~ScopedRegion() {
    if (open_)
      Kokkos::Profiling::popRegion();
  }
  ScopedRegion(ScopedRegion const &) = delete;
  ScopedRegion &operator=(ScopedRegion const &) = delete;

private:
  bool open_;
};

} // namespace tilemul::detail
