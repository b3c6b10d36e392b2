#pragma once

// Where the rows of C are not aligned for pairs, a warp that wrote its sums from its registers
// would fill only a part of each sector of memory. It writes whole runs of a row from here instead.

#include <tilemul/cuda/epilogue.cuh>

#include <cstdint>

namespace tilemul::detail::cuda {

template <class T>
__device__ bool has_unaligned_rows(Problem<T> const &problem) {
  auto const offsets = static_cast<std::uintptr_t>(problem.c.row_stride | problem.batch.c_stride);
  auto const address = reinterpret_cast<std::uintptr_t>(problem.c.data);
  return !is_complex<T> && !problem.coverage.has_symmetry() && problem.c.col_stride == 1 &&
         (offsets * sizeof(OutputOf<T>) | address) % alignof(Pair<OutputOf<T>>) != 0;
}

/// All threads of the block call this, when they no longer need their shared memory.
template <class Tile, class T, class Sum, class Sums>
__device__ void write_through_shared_memory(Params<T, Sum> const &params, TileOrigin origin,
                                            int warp_row, int warp_col, Sums const &sums,
                                            Sum *tile) {
  using Output = OutputOf<T>;
  constexpr int pitch = Tile::edge + 8; // so that a warp's pairs go to different banks
  static_assert(sizeof(Sum) * Tile::edge * pitch <= Tile::shared_bytes);
  __syncthreads();
  store_pairs(sums, tile + (warp_row + Sums::first_row()) * pitch + warp_col + Sums::first_col(),
              pitch, [](Sum sum) { return sum; });
  __syncthreads();

  MatrixRef<Output> const c = params.problem[origin.matrix].c;
  auto const rows = static_cast<int>(lesser<Index>(c.rows - origin.row, Tile::edge));
  auto const cols = static_cast<int>(lesser<Index>(c.cols - origin.col, Tile::edge));
  bool const reads_c = params.problem.beta != Output(0);
  int const lane = threadIdx.x % warp_size;
#pragma unroll 2
  for (int row = threadIdx.x / warp_size; row < rows; row += Tile::threads / warp_size) {
    Output *const target = c.data + (origin.row + row) * c.row_stride + origin.col + lane;
    Output old[ceil_div(Tile::edge, warp_size)];
#pragma unroll
    for (int col = 0; col < Tile::edge; col += warp_size)
      old[col / warp_size] = reads_c && lane + col < cols ? target[col] : Output(0);
#pragma unroll
    for (int col = 0; col < Tile::edge; col += warp_size)
      if (lane + col < cols)
        target[col] = params.combined(tile[row * pitch + lane + col], old[col / warp_size]);
  }
}

} // namespace tilemul::detail::cuda
