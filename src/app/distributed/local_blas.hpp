#pragma once

// The BLAS that ScaLAPACK calls on each rank. The program defines gemm and syrk
// itself and passes them on, so that it can time them, and so that neither link
// order nor a preloaded library decides who multiplies.

#include <app/distributed/distribution.hpp>

#include <string>

namespace tilemul::app::distributed {

/// The name by which the loader finds libtilemul_blas.
inline constexpr char const *own_blas = "libtilemul_blas.so.0";

/// Sends the local products to a library. Throws EnvironmentError if it cannot be loaded.
void use_blas(std::string const &file);

/// Sets the depth of PBLAS's panels, which must be the same on all ranks.
void use_panel_depth(Index depth);

struct LocalWork {
  Index calls = 0;
  double seconds = 0;
  double largest = 0; // m·n·k
  std::string path;   // of that call, if the library reports it
  bool on_gpu = false;
};

/// What the local products have done since this was last asked.
LocalWork take_local_work();

} // namespace tilemul::app::distributed
