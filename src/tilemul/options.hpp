#pragma once

#include <tilemul/plan.hpp>

#include <cstddef>

namespace tilemul {

enum class Kernel {
  naive,   // one dot product per work item
  tiled,   // tiles in team scratch, one output per thread
  blocked, // scratch tiles, and a register block of outputs per thread
  tuned,   // the fastest path in the scalar's own arithmetic or a wider one
  split,   // floating point on Hopper's narrower tensor cores, within an error bound
};

/// The part of C that aat and aah read and write. Both triangles include the diagonal.
enum class Fill { full, lower, upper };

/// Which index of a View of rank 3 counts the matrices of a batch.
enum class BatchIndex { first, last };

struct Options {
  Kernel kernel = Kernel::tuned;
  Fill fill = Fill::full;
  /// The edge of a scratch tile, for tiled and blocked. 0 lets the kernel choose.
  int tile = 0;
  /// The register block, for blocked. 0 by 0 lets the kernel choose.
  int block_rows = 0;
  int block_cols = 0;
  /// If not null, the call stores there how it was carried out. With Kernel::split it then
  /// waits for the product, because the GPU decides whether to fall back.
  Plan *plan = nullptr;
  /// For the batched functions.
  BatchIndex batch_index = BatchIndex::first;
};

struct OffloadOptions : Options {
  /// The most bytes that the call may hold in the execution space's memory. 0 lets it choose.
  std::size_t device_memory = 0;
};

} // namespace tilemul
