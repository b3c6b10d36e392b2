#pragma once

// The sizes that the planner and the kernels must agree on.

#include <tilemul/core/problem.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tilemul::detail::cuda {

inline constexpr int warp_size = 32;

inline constexpr int wide_copy_bytes = 16;

/// Whether both operands have contiguous lines that all start on a wide copy's boundary.
template <class T>
bool allows_wide_copies(Problem<T> const &problem) {
  auto const allows = [](MatrixRef<T const> const &operand, Index matrix_stride) {
    MatrixRef<T const> const lines = operand.is_row_major() ? operand : operand.transposed();
    return lines.col_stride == 1 &&
           (lines.row_stride | matrix_stride) * sizeof(T) % wide_copy_bytes == 0 &&
           reinterpret_cast<std::uintptr_t>(lines.data) % wide_copy_bytes == 0;
  };
  return allows(problem.a, problem.batch.a_stride) &&
         allows(problem.b.transposed(), problem.batch.b_stride);
}

/// The direction in which an operand's lines are contiguous, start on 16-byte boundaries and do not
/// overlap. It is `none` if neither direction has such lines.
enum class Major : std::uint8_t { k, mn, none };

/// The operand is indexed (x, p), with p along k.
template <class T>
Major major_of(MatrixRef<T const> const &operand, Index matrix_stride) {
  constexpr Index longest_stride = Index{1} << 38; // that a tensor map can hold, in any type
  auto const has_such = [&](MatrixRef<T const> const &lines) {
    Index const strides = lines.row_stride | matrix_stride;
    return lines.col_stride == 1 && lines.row_stride >= lines.cols && strides < longest_stride &&
           (strides * sizeof(T) | reinterpret_cast<std::uintptr_t>(lines.data)) % wide_copy_bytes ==
               0;
  };
  return has_such(operand) ? Major::k : has_such(operand.transposed()) ? Major::mn : Major::none;
}

/// Whether a path for narrow types does without a copy of the operand.
constexpr bool is_read_in_place(Major major, bool takes_mn_major) {
  return major == Major::k || (major == Major::mn && takes_mn_major);
}

inline constexpr int sector_bytes = 32;

/// The length of a line of that copy. Long lines start on a sector, and short ones save memory.
TILEMUL_HOST_DEVICE constexpr Index aligned_line_bytes(Index k, Index value_bytes) {
  Index const bytes = k * value_bytes;
  return round_up(bytes, bytes > 8 * sector_bytes ? sector_bytes : wide_copy_bytes);
}

/// A tile of the kernel that multiplies with mma.sync.
struct MmaGeometry {
  int edge;
  int warps_down;
  int warps_across;
  int stages;   // of the pipeline through shared memory
  int resident; // blocks on a multiprocessor
  int scalar_bytes;
  /// Whether it has main loops for tiles of which the edge of C leaves only one half.
  bool skips_halves = false;

  constexpr int threads() const { return warps_down * warps_across * warp_size; }
  /// The values of k in a stage: a cache line of them.
  constexpr int depth() const { return 128 / scalar_bytes; }

  // A panel lies in shared memory as it lies in the operand: along k, or across
  // it. These paddings keep a warp's reads of a fragment in different banks.
  constexpr int pitch_along_k() const { return depth() + std::max(4, 16 / scalar_bytes); }
  constexpr int pitch_across_k() const { return edge + 32 / scalar_bytes; }

  constexpr int panel_size() const {
    bool const is_always_along_k = scalar_bytes < 4;
    return std::max(edge * pitch_along_k(), is_always_along_k ? 0 : depth() * pitch_across_k());
  }

  constexpr std::size_t shared_bytes() const { return 2 * stages * panel_size() * scalar_bytes; }
};

constexpr MmaGeometry dmma_geometry(int edge, Signature const &type) {
  int const scalar_bytes = type.input_bytes;
  if (type.is_complex) // its sums take twice the registers, so there is no tile of 128
    return edge == 64 ? MmaGeometry{edge, 2, 2, 4, 2, scalar_bytes}
                      : MmaGeometry{edge, 2, 2, 3, 4, scalar_bytes};
  if (edge == 128)
    return {edge, 2, 4, 4, 1, scalar_bytes};
  if (edge == 96)
    return {edge, 2, 3, 3, 2, scalar_bytes};
  if (edge == 64)
    return {edge, 2, 2, 3, 3, scalar_bytes, /*skips_halves=*/true};
  if (edge == 48)
    return {edge, 1, 3, 3, 4, scalar_bytes};
  return {edge, 2, 2, 3, 5, scalar_bytes};
}

constexpr MmaGeometry imma_geometry(int edge) {
  if (edge == 64)
    return {edge, 2, 4, 4, 1, 4};
  return {edge, 2, 2, 3, 3, 4};
}

constexpr MmaGeometry narrow_mma_geometry(int edge, int scalar_bytes) {
  return {edge, 2, 2, 3, /*resident=*/edge == 128 ? 2 : edge == 64 ? 4 : 6, scalar_bytes};
}

/// Upper bounds on the workspace of the guard, for each packed row and for each 128 values of it.
inline constexpr int guard_bytes_per_row = 16;
inline constexpr int guard_bytes_per_segment = 17;

/// The kernels that multiply with wgmma. They read their operands in slabs of 128 rows by 128
/// bytes.
namespace wgmma_geometry {
inline constexpr int slab_rows = 128;
inline constexpr int slab_row_bytes = 128;
inline constexpr int slab_bytes = slab_rows * slab_row_bytes;
inline constexpr int cluster_size = 2;
inline constexpr int edge = cluster_size * slab_rows; // of a cluster's tile
inline constexpr int packed_depth = 128;              // k is padded to a multiple

/// wgmma can transpose 16-bit values as it reads them, but not bytes.
constexpr bool takes_mn_major(int value_bytes) { return value_bytes == 2; }

/// How a path packs its operands.
struct Packing {
  int depth;       // the values of k in a row of a slab
  int value_bytes; // of one value, over all planes

  constexpr std::size_t bytes(Index rows, Index k) const {
    return value_bytes * round_up(rows, edge) * round_up(k, packed_depth);
  }
};

/// Four planes, each with one byte of every value.
inline constexpr Packing limbs_packing{slab_row_bytes, 4};
/// One plane, with both 2-byte halves of every value.
inline constexpr Packing split_packing{slab_row_bytes / 4, 4};
/// Up to 16 planes for each part of a value, each with one residue.
inline constexpr Packing residues_packing{slab_row_bytes, 16};
} // namespace wgmma_geometry

} // namespace tilemul::detail::cuda
