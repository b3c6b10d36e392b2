#pragma once

// From a warp's sums to C, its mirror image, or a slot for partial sums.

#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/guard/verdict.cuh>
#include <tilemul/cuda/pair.cuh>
#include <tilemul/cuda/plan/schedule.hpp>
#include <tilemul/cuda/ptx/async_copy.cuh>
#include <tilemul/cuda/warp_sums.cuh>

#include <type_traits>

namespace tilemul::detail::cuda {

/// The parameters of all kernels of a call. Sum is the type that it adds in.
template <class T, class Sum>
struct Params {
  using Output = OutputOf<T>;

  Problem<T> problem;
  Schedule schedule;
  Sum *partial_sums;
  Predicate predicate;

  /// The new value of an entry. The explicit fma keeps the compiler from rounding an entry and
  /// its mirror image differently.
  __device__ Output combined(Sum sum, Output old = 0) const {
    if constexpr (std::is_floating_point_v<Sum>)
      return static_cast<Output>(fma(Sum(problem.alpha), sum, Sum(problem.beta) * Sum(old)));
    else if (is_complex<Sum> && problem.beta == Output(0)) // a complex product is worth skipping
      return static_cast<Output>(Sum(problem.alpha) * sum);
    else
      return static_cast<Output>(Sum(problem.alpha) * sum + Sum(problem.beta) * Sum(old));
  }
};

/// Prefetches a block's `rows` × `cols` entries of C, with a thread for each row.
///
/// The epilogue waits for C if beta is not 0, and also if C is strided, because the cache must then
/// fill the rest of each sector. Left out are the cases that might fetch what is never used: a
/// stride that skips sectors, a part of a split-k, and any product with a symmetric C.
template <class T>
__device__ void prefetch_c(Problem<T> const &problem, WorkItem const &item, int rows, int cols) {
  bool const waits = problem.beta != OutputOf<T>(0) || problem.c.col_stride > 1;
  bool const uses_every_sector = problem.c.col_stride * sizeof(OutputOf<T>) <= sector_bytes;
  if (!waits || !uses_every_sector || item.slot != WorkItem::whole ||
      problem.coverage.has_symmetry() || threadIdx.x >= rows)
    return;
  auto const *const row =
      &problem[item.origin.matrix].c(item.origin.row + threadIdx.x, item.origin.col);
  ptx::prefetch_to_l2(row, row + (cols - 1) * problem.c.col_stride + 1);
}

/// Writes all sums, two at a time, to rows that are contiguous and aligned. With EvictFirst, which
/// is for doubles, they leave the L2 cache before the operands that the next tiles need again.
template <bool EvictFirst = false, class T, class Sums, class Convert>
__device__ void store_pairs(Sums const &sums, T *corner, Index row_stride, Convert convert) {
#pragma unroll
  for (int r = 0; r < Sums::rows; ++r)
#pragma unroll
    for (int c = 0; c < Sums::cols; c += 2) {
      auto *const to =
          reinterpret_cast<Pair<T> *>(corner + Sums::row_step(r) * row_stride + Sums::col_step(c));
      Pair<T> const pair{convert(sums(r, c)), convert(sums(r, c + 1))};
      if constexpr (EvictFirst)
        __stcs(reinterpret_cast<double2 *>(to), double2{pair.first, pair.second});
      else
        *to = pair;
    }
}

/// Updates those entries of `target` that exist and have col − row ≤ `diagonal`.
/// The thread's first sum belongs to entry (0, 0).
template <class Input, class Sum, class Sums, class T>
__device__ void update(Params<Input, Sum> const &params, Sums const &sums,
                       MatrixRef<T> const &target, Index diagonal, bool conjugates) {
  constexpr int last_row = Sums::row_step(Sums::rows - 1);
  constexpr int last_col = Sums::col_step(Sums::cols - 1);
  bool const reads_c = params.problem.beta != T(0);
  if (!reads_c && last_row < target.rows && last_col < target.cols && last_col <= diagonal &&
      target.col_stride == 1 && target.row_stride % 2 == 0 &&
      reinterpret_cast<std::uintptr_t>(target.data) % alignof(Pair<T>) == 0)
    return store_pairs<std::is_same_v<T, double>>(
        sums, target.data, target.row_stride,
        [&](Sum sum) { return params.combined(conjugate_if(conjugates, sum)); });

  // The compiler may not move a read of C before a write to it, so the reads are grouped by hand.
  constexpr int batch = lesser(Sums::cols, is_complex<T> ? 4 : 16);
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
          target(row, Sums::col_step(c)) =
              params.combined(conjugate_if(conjugates, sums(r, c)), old[c - first]);
    }
  }
}

/// Writes the sums of the warp whose corner is (warp_row, warp_col) in the item's tile.
template <class T, class Sum, class Sums>
__device__ void write_sums(Params<T, Sum> const &params, WorkItem const &item, int warp_row,
                           int warp_col, Sums const &sums) {
  int const row = warp_row + Sums::first_row();
  int const col = warp_col + Sums::first_col();
  if (item.slot != WorkItem::whole) {
    int const edge = params.schedule.edge();
    return store_pairs(sums, params.partial_sums + (item.slot * edge + row) * edge + col, edge,
                       [](Sum sum) { return sum; });
  }

  // The mirror image is the same write to Cᵀ. In both, a warp fills whole 32-byte sectors.
  Problem<T> const problem = params.problem[item.origin.matrix];
  Index const i = item.origin.row + row;
  Index const j = item.origin.col + col;
  Fill const fill = problem.coverage.fill;
  bool const symmetric = problem.coverage.has_symmetry();
  int const first_side = fill == Fill::upper ? 1 : 0;
  int const last_side = symmetric && fill != Fill::lower ? 1 : 0;
#pragma unroll 1
  for (int side = first_side; side <= last_side; ++side) {
    auto const c = side == 0 ? problem.c : problem.c.transposed();
    // The diagonal itself is written once, from the first side.
    Index const diagonal = symmetric ? i - j - (side - first_side) : c.cols;
    update(params, sums, c.block(i, j, c.rows - i, c.cols - j), diagonal,
           side == 1 && problem.coverage.structure == Structure::hermitian);
  }
}

} // namespace tilemul::detail::cuda
