#pragma once

// The task graph of a product whose matrices are in host memory: upload tiles of A and B,
// multiply them, and download tiles of C.

#include <tilemul/offload/tiling.hpp>

#include <vector>

namespace tilemul::detail::offload {

enum class Kind { allocate, upload, kernel, download, free };

struct Span {
  Index first = 0;
  Index count = 0;
};

/// A place for one tile on the device.
struct Slot {
  Operand ring = Operand::c;
  Index number = 0;
};

struct Task {
  Kind kind = Kind::kernel;
  Slot slot; // what it writes, or downloads; for allocate and free, the whole ring
  Span rows; // of op(A), op(B) or C, as the slot's ring says
  Span cols;
  Span depth; // a kernel's part of k
  Slot left;  // a kernel's factors
  Slot right;
  std::size_t bytes = 0;          // allocated, moved or freed
  std::vector<std::size_t> after; // the earlier tasks that must have ended
  double start = 0;               // seconds since the call began, once it has run
  double end = 0;
};

/// Allocations come first and frees last. Tasks of one kind are to start in this order.
///
/// Each tile of C is summed over all of k and then downloaded. C is never uploaded:
/// the host adds beta·C, and mirrors the lower triangle of a symmetric product.
std::vector<Task> build_graph(Dimensions const &dims, Tiling const &tiling);

} // namespace tilemul::detail::offload
