#pragma once

// One offloaded call, whose arguments are already checked: plan, allocate, run the pipeline, free.

#include <tilemul/offload/device.hpp>
#include <tilemul/offload/trace.hpp>

#include <optional>

namespace tilemul::detail::offload {

/// Only tests change the sizes, to reach every case with small matrices.
struct Tuning {
  std::optional<Tiling> tiling; // in place of the planner's
  std::size_t chunk_bytes = std::size_t{2} << 20;
  /// A larger C is written with non-temporal stores. Staging buffers never are, because the
  /// device's copy engine can read them from the CPU's cache.
  std::size_t cached_bytes = std::size_t{32} << 20;
  /// A call that holds no more device memory than this keeps it for the next.
  std::size_t kept_bytes = std::size_t{256} << 20;
  PackingKernel packing_kernel = {};
};

/// Throws std::invalid_argument if no tiling fits the budget. If the device has less
/// memory than that, it plans again with less, and throws std::bad_alloc if nothing fits.
/// Once C has been written to, any failure is thrown as PartlyWritten.
template <class T>
Plan run(Device &device, Launcher<T> const &launch, Problem<T> const &problem, std::size_t budget,
         Tuning const &tuning, Trace *trace);

} // namespace tilemul::detail::offload
