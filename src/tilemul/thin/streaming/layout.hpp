#pragma once

// All that the streaming kernel knows about a product, as plain data.
//
// A batch of products is a loop nest over four axes. A box is a range along each of them, so
// small that its parts of A, B and C fit a team's scratch together:
//
//                             batch     i      j      p
//     tall × small              1      many   all    all
//     tallᵀ × tall              1      all    all    many
//     a batch of small ones    many    all    all    all

#include <tilemul/core/divisor.hpp>
#include <tilemul/core/index.hpp>

namespace tilemul::detail::streaming {

/// The loops of C(batch, i, j) += A(batch, i, p) · B(batch, p, j).
namespace axis {
inline constexpr int batch = 0;
inline constexpr int i = 1;
inline constexpr int j = 2;
inline constexpr int p = 3;
inline constexpr int count = 4;
} // namespace axis

template <class Value>
struct PerAxis {
  Value along[axis::count];

  TILEMUL_HOST_DEVICE Value &operator[](int axis) { return along[axis]; }
  TILEMUL_HOST_DEVICE Value const &operator[](int axis) const { return along[axis]; }
};

/// Numbered points with a coordinate along each axis. From one to the next, j changes fastest,
/// then i, then the batch, then p.
struct Grid {
  PerAxis<Divisor> extents;
  int count = 1;

  TILEMUL_HOST_DEVICE int extent(int axis) const { return extents[axis].value(); }

  TILEMUL_HOST_DEVICE PerAxis<int> operator[](int number) const {
    int const row = number / extents[axis::j];
    int const matrix = row / extents[axis::i];
    return {matrix % extents[axis::batch], row % extents[axis::i], number % extents[axis::j],
            matrix / extents[axis::batch]};
  }
};

/// The distance between two entries of an operand.
struct Offset {
  Index memory = 0;
  int scratch = 0;
  /// If only one triangle of C is written: how much deeper into that triangle.
  int triangle = 0;

  TILEMUL_HOST_DEVICE Offset operator*(int factor) const {
    return {memory * factor, scratch * factor, triangle * factor};
  }

  TILEMUL_HOST_DEVICE void operator+=(Offset const &other) {
    memory += other.memory;
    scratch += other.scratch;
    triangle += other.triangle;
  }
};

/// A direction in an operand's part of a box. Axes that continue each other count as one mode.
struct Mode {
  int axis = 0; // the outermost of them, and the only one that the edge of the problem can cut
  int extent = 1;
  int cut_extent = 1;
  Offset stride;
  Divisor threads;       // along it
  Divisor inner_threads; // along the modes with smaller strides, together

  TILEMUL_HOST_DEVICE int index_of(int thread) const { return thread / inner_threads % threads; }
};

/// How a team moves an operand's part of a box. Its threads form a grid in storage order, which
/// covers two modes whole, and takes steps along the third.
struct Copy {
  Mode stepped;
  Mode covered[2];
  int threads = 0;
  int steps = 0;
  Offset step;
  bool changes = false;              // from one box to another
  PerAxis<Index> box_strides = {};   // in memory, from one box to the next
  PerAxis<int> scratch_strides = {}; // from one entry to the next
  int scratch_start = 0;

  /// Where a task's matrix starts in scratch, at that index along p.
  TILEMUL_HOST_DEVICE int start(int matrix, int p) const {
    return scratch_start + matrix * scratch_strides[axis::batch] + p * scratch_strides[axis::p];
  }
};

/// The plan of one launch: its boxes, work items, tasks and copies. It is not a Kokkos layout.
struct Layout {
  bool is_transposed; // whether it describes Cᵀ = Bᵀ·Aᵀ
  PerAxis<int> box;
  PerAxis<int> whole_boxes; // along each axis, before one that the edge of the problem cuts
  int boxes_along_p;
  int last_depth; // of the last box along p

  /// A work item is a box of C, with a run of boxes along p. Its coordinate along p is its part
  /// of a split-k.
  Grid items;
  int boxes_per_item;
  PerAxis<Index> workspace_strides; // of one part's sums, to which `c` then refers

  /// A task is a register block of C, with a share of the box along p. Each share adds to its own
  /// copy of C in scratch.
  Grid tasks;
  int task_cols; // for an engine whose blocks may be narrower than its Geometry says

  Copy a;
  Copy b;
  Copy c;
  int stage_entries; // of A and B together
  int scratch_entries;
  int teams;
  int team_size;

  TILEMUL_HOST_DEVICE int splits() const { return items.extent(axis::p); }
  TILEMUL_HOST_DEVICE int shares() const { return tasks.extent(axis::p); }
};

/// The constants that an engine (kernel.hpp) is compiled with.
struct Geometry {
  int rows; // of a task's register block
  int cols;
  int col_grain; // by which a block may be narrower
  int depth;     // the values of k in one step of a task
  int lanes;     // the threads that share a task
  /// The entries in one read from scratch, or 0 if scratch keeps the order of memory.
  int packet;
  int stages;  // the boxes of A and B that scratch holds
  int a_steps; // the most entries that a thread can copy
  int b_steps;
  int threads; // the most in a team
  int teams;   // of that size, which a multiprocessor has the registers for
  int scratch_bytes;
};

inline constexpr int any_steps = 1 << 16;
inline constexpr int packet_bytes = 16;

/// A thread prefetches 64 bytes of each factor, and its block is as wide as a packet. More would
/// take so many registers that too few teams were left to keep the memory busy.
constexpr Geometry portable_geometry(int entry_bytes, int scratch_bytes) {
  int const packet = packet_bytes / entry_bytes;
  int const edge = packet > 2 ? packet : 2;
  int const steps = 64 / entry_bytes;
  return {edge,  edge,  /*col_grain=*/edge, /*depth=*/1, /*lanes=*/1,  packet, /*stages=*/1,
          steps, steps, /*threads=*/128,    /*teams=*/4, scratch_bytes};
}

} // namespace tilemul::detail::streaming
