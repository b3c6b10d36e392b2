#pragma once

// From a warp's sums to C, its mirror image, or a slot for partial sums.

#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/families.hpp>
#include <tilemul/cuda/schedule.hpp>
#include <tilemul/cuda/warp_sums.cuh>

#include <type_traits>

namespace tilemul::detail::cuda {

/// What every kernel of a call is told. Sum is the type that it adds in.
template <class T, class Sum>
struct Job {
  Problem<T> problem;
  Schedule schedule;
  Sum *partial_sums;
  Gate gate;

  /// The new value of an entry. Fusing by hand gives it and its mirror image the same bits.
  __device__ T combined(Sum sum, T old = 0) const {
    if constexpr (std::is_floating_point_v<Sum>)
      return static_cast<T>(fma(Sum(problem.alpha), sum, Sum(problem.beta) * Sum(old)));
    else
      return problem.alpha * sum + problem.beta * old;
  }
};

template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T first;
  T second;
};

/// Writes all sums, two at a time, to rows that are contiguous and aligned.
template <class T, class Sums, class Convert>
__device__ void store_pairs(Sums const &sums, T *corner, Index row_stride, Convert convert) {
#pragma unroll
  for (int r = 0; r < Sums::rows; ++r)
#pragma unroll
    for (int c = 0; c < Sums::cols; c += 2)
      *reinterpret_cast<Pair<T> *>(corner + Sums::row_step(r) * row_stride + Sums::col_step(c)) = {
          convert(sums(r, c)), convert(sums(r, c + 1))};
}

/// Updates those entries of `target` that exist and have col − row ≤ `diagonal`.
/// The thread's first sum belongs to entry (0, 0).
template <class T, class Sum, class Sums>
__device__ void update(Job<T, Sum> const &job, Sums const &sums, MatrixRef<T> const &target,
                       Index diagonal) {
  constexpr int last_row = Sums::row_step(Sums::rows - 1);
  constexpr int last_col = Sums::col_step(Sums::cols - 1);
  bool const reads_c = job.problem.beta != T(0);
  if (!reads_c && last_row < target.rows && last_col < target.cols && last_col <= diagonal &&
      target.col_stride == 1 && target.row_stride % 2 == 0 &&
      reinterpret_cast<std::uintptr_t>(target.data) % sizeof(Pair<T>) == 0)
    return store_pairs(sums, target.data, target.row_stride,
                       [&](Sum sum) { return job.combined(sum); });

  // A read of C cannot overtake an earlier write, so the reads go in batches.
  constexpr int batch = lesser(Sums::cols, 16);
#pragma unroll
  for (int r = 0; r < Sums::rows; ++r) {
    int const row = Sums::row_step(r);
    Index const end = row < target.rows ? lesser(target.cols, diagonal + row + 1) : 0;
    int const cols = end < 0 ? 0 : static_cast<int>(lesser<Index>(end, last_col + 1));
#pragma unroll
    for (int first = 0; first < Sums::cols; first += batch) {
      T old[batch];
#pragma unroll
      for (int c = first; c < first + batch; ++c)
        old[c - first] =
            reads_c && Sums::col_step(c) < cols ? target(row, Sums::col_step(c)) : T(0);
#pragma unroll
      for (int c = first; c < first + batch; ++c)
        if (Sums::col_step(c) < cols)
          target(row, Sums::col_step(c)) = job.combined(sums(r, c), old[c - first]);
    }
  }
}

/// Writes the sums of the warp whose corner is (warp_row, warp_col) in the item's tile.
template <class T, class Sum, class Sums>
__device__ void write_sums(Job<T, Sum> const &job, WorkItem const &item, int warp_row, int warp_col,
                           Sums const &sums) {
  int const row = warp_row + Sums::first_row();
  int const col = warp_col + Sums::first_col();
  if (item.slot != WorkItem::whole) {
    int const edge = job.schedule.edge();
    return store_pairs(sums, job.partial_sums + (item.slot * edge + row) * edge + col, edge,
                       [](Sum sum) { return sum; });
  }

  // The mirror image is the same write to Cᵀ. Either way a warp fills whole sectors.
  Problem<T> const &problem = job.problem;
  Index const i = item.origin.row + row;
  Index const j = item.origin.col + col;
  Fill const fill = problem.coverage.fill;
  bool const symmetric = problem.coverage.symmetric;
  int const first_side = fill == Fill::upper ? 1 : 0;
  int const last_side = symmetric && fill != Fill::lower ? 1 : 0;
#pragma unroll 1
  for (int side = first_side; side <= last_side; ++side) {
    MatrixRef<T> const c = side == 0 ? problem.c : problem.c.transposed();
    // The diagonal itself is written once, from the first side.
    Index const diagonal = symmetric ? i - j - (side - first_side) : c.cols;
    update(job, sums, c.block(i, j, c.rows - i, c.cols - j), diagonal);
  }
}

} // namespace tilemul::detail::cuda
