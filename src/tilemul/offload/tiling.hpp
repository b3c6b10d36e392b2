#pragma once

// How a product is cut into tiles, and how many of them the device holds at once.

#include <tilemul/core/index.hpp>

#include <cstddef>
#include <string>

namespace tilemul::detail::offload {

/// A kernel that beats the usual one, but only on large tiles, because it packs them first.
struct PackingKernel {
  double operations_per_second = 0; // 0 if there is none
  double traffic = 0;               // of its packing, in multiples of its inputs
  double workspace = 0;             // likewise
};

/// The path residues, which the kernel split takes for double precision.
PackingKernel residues_kernel();

/// All that planning needs to know of a problem. No extent is zero.
struct Dimensions {
  Index m;
  Index n;
  Index k;
  bool symmetric;
  Index input_bytes;
  Index output_bytes = input_bytes;
  PackingKernel packing_kernel = {};
};

enum class Operand { a, b, c };

inline Index entry_bytes(Dimensions const &dims, Operand operand) {
  return operand == Operand::c ? dims.output_bytes : dims.input_bytes;
}

/// A kernel multiplies a rows × depth tile of A by a depth × cols tile of B. The
/// device has a ring buffer of slots for each operand, where a new tile replaces the oldest.
struct Tiling {
  Index rows = 0;
  Index cols = 0; // equal to rows for a symmetric product
  Index depth = 0;
  Index a_slots = 0;
  Index b_slots = 0; // for a symmetric product: further tiles of A, as the right factor
  Index c_slots = 0;
};

/// The number of tiles along each extent.
struct Grid {
  Grid(Dimensions const &dims, Tiling const &tiling)
      : rows(ceil_div(dims.m, tiling.rows)), cols(ceil_div(dims.n, tiling.cols)),
        depth(ceil_div(dims.k, tiling.depth)),
        c_tiles(dims.symmetric ? rows * (rows + 1) / 2 : rows * cols) {}

  Index rows;
  Index cols;
  Index depth;
  Index c_tiles; // those that are computed
};

/// The stride between a tile's lines. The fastest kernels want them aligned to 16 bytes.
constexpr Index padded(Index line, Index entry_bytes) {
  return line < 32 ? line : round_up(line, greater<Index>(4, 16 / entry_bytes));
}

std::size_t slot_bytes(Dimensions const &dims, Tiling const &tiling, Operand operand);
std::size_t ring_bytes(Dimensions const &dims, Tiling const &tiling, Operand operand);

/// The three rings together.
std::size_t tile_bytes(Dimensions const &dims, Tiling const &tiling);

/// Whether all of A and B stay on the device once they have arrived.
bool holds_inputs(Dimensions const &dims, Tiling const &tiling);

/// The bytes that go to the device, tiles that go twice counted twice.
double uploaded_bytes(Dimensions const &dims, Tiling const &tiling);

/// The fastest tiling that leaves room in `budget` for a kernel's packed copies of
/// its inputs. Its rows are 0 if there is none.
Tiling choose_tiling(Dimensions const &dims, std::size_t budget);

/// Such as "tiles 2048x2048x1024, slots 32+32+16".
std::string to_string(Tiling const &tiling);

} // namespace tilemul::detail::offload
