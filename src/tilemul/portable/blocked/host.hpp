#pragma once

// The blocked kernel on the host, where a team is one thread.
//
// That thread computes all of a tile's register blocks, one after another, so the sums wait in
// scratch between its visits. A block's rows are what the compiler turns into vectors.

#include <tilemul/core/problem.hpp>
#include <tilemul/core/tile_grid.hpp>
#include <tilemul/portable/loop_hints.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::blocked {

inline constexpr int cache_line_bytes = 64;

/// The values of k in a panel. A block's columns of B then stay in L1, and the rest in L2.
template <class Sum>
inline constexpr int host_depth = 1024 / sizeof(Sum);

/// Adds a line to a row of scratch, so that the rows do not compete for the same cache sets.
template <class Sum>
constexpr int host_pitch(int cols) {
  return cols + cache_line_bytes / sizeof(Sum);
}

/// The micro-kernel: sums += a · b, for an MR × NR block. All three have contiguous rows.
template <class Sum, int MR, int NR>
TILEMUL_FOR_EACH_ISA void multiply_block(int depth, Sum const *a, Sum const *b, Sum *sums,
                                         Index pitch) {
  constexpr int a_pitch = host_pitch<Sum>(host_depth<Sum>);
  Sum block[MR][NR] = {}; // a local array, because only that stays in registers
  TILEMUL_UNROLL_BY_4
  for (int p = 0; p < depth; ++p)
    for (int r = 0; r < MR; ++r) {
      TILEMUL_SIMD
      for (int c = 0; c < NR; ++c)
        add_product(block[r][c], a[r * a_pitch + p], b[p * pitch + c]);
    }
  for (int r = 0; r < MR; ++r) {
    TILEMUL_SIMD
    for (int c = 0; c < NR; ++c)
      sums[r * pitch + c] += block[r][c];
  }
}

/// A multiply_block, and the size of its block.
template <class Sum>
struct Microkernel {
  int rows;
  int cols;
  void (*multiply)(int, Sum const *, Sum const *, Sum *, Index);
};

/// The micro-kernel for a row of the table in tilings.hpp. microkernels.cpp defines it.
template <class T>
Microkernel<AccumulatorOf<T>> microkernel(std::size_t tiling);

/// Copies a matrix to the rows of a panel, reading it in the order in which it lies.
template <class Sum, class T>
TILEMUL_FOR_EACH_ISA void copy_to_panel(MatrixRef<T const> const from, bool conjugates, Sum *to,
                                        Index pitch) {
  constexpr Index band = 4; // the columns that are read side by side
  Index left = 0;
  if (from.row_stride < from.col_stride)
    for (; left + band <= from.cols; left += band)
      for (Index i = 0; i < from.rows; ++i)
        for (Index j = left; j < left + band; ++j)
          to[i * pitch + j] = Sum(conjugate_if(conjugates, from(i, j)));
  for (Index i = 0; i < from.rows; ++i) {
    TILEMUL_SIMD
    for (Index j = left; j < from.cols; ++j)
      to[i * pitch + j] = Sum(conjugate_if(conjugates, from(i, j)));
  }
}

/// Only the micro-kernel depends on the size of the block, so one kernel serves every tiling.
template <class Space, class T>
struct HostKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;
  // Tiles at the edges of C are smaller, so threads take tiles one by one as they become free.
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::Schedule<Kokkos::Dynamic>>;
  using Team = typename Policy::member_type;
  static constexpr int depth = host_depth<Sum>;
  static constexpr int scratch_level = 1; // the host's level 0 is no faster, only smaller

  Problem<T> problem;
  TileGrid grid;
  Microkernel<Sum> kernel;

  static void launch(Space const &space, Problem<T> const &problem, int edge,
                     Microkernel<Sum> kernel) {
    TileGrid const grid(problem, edge);
    Policy policy(space, league_size(grid), 1);
    policy.set_chunk_size(1);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(bytes(edge, depth) + bytes(depth, edge) +
                                                           bytes(edge, edge) + cache_line_bytes));
    Kokkos::parallel_for("tilemul::blocked", policy, HostKernel{problem, grid, kernel});
  }

  void operator()(Team const &team) const {
    TileOrigin const origin = grid[team.league_rank()];
    Problem<T> const one = problem[origin.matrix];
    Index const rows = lesser<Index>(grid.edge(), problem.m() - origin.row);
    Index const cols = lesser<Index>(grid.edge(), problem.n() - origin.col);
    // Blocks may reach beyond C. What they find there is zero, and is never stored.
    Index const padded_rows = round_up(rows, kernel.rows);
    Index const padded_cols = round_up(cols, kernel.cols);
    Index const padded_depth = lesser<Index>(depth, problem.k());
    MatrixRef<Sum> const a = zeros(team, padded_rows, padded_depth, depth);
    MatrixRef<Sum> const b = zeros(team, padded_depth, padded_cols, grid.edge());
    MatrixRef<Sum> const sums = zeros(team, padded_rows, padded_cols, grid.edge());

    for (Index p = 0; p < problem.k(); p += depth) {
      Index const steps = lesser<Index>(depth, problem.k() - p);
      copy_to_panel(one.a.block(origin.row, p, rows, steps), problem.conjugation.a, a.data,
                    a.row_stride);
      copy_to_panel(one.b.block(p, origin.col, steps, cols), problem.conjugation.b, b.data,
                    b.row_stride);
      for (Index j = 0; j < cols; j += kernel.cols)
        for (Index i = 0; i < rows; i += kernel.rows)
          kernel.multiply(static_cast<int>(steps), &a(i, 0), &b(0, j), &sums(i, j),
                          sums.row_stride);
    }
    store(sums.block(0, 0, rows, cols), origin, one.c);
  }

private:
  static std::size_t bytes(Index rows, int cols) {
    return rows * host_pitch<Sum>(cols) * sizeof(Sum);
  }

  /// Takes a matrix of zeros from scratch, whose rows have room for `width` values.
  static MatrixRef<Sum> zeros(Team const &team, Index rows, Index cols, int width) {
    void *const memory =
        team.team_scratch(scratch_level).get_shmem_aligned(bytes(rows, width), cache_line_bytes);
    MatrixRef<Sum> const matrix{static_cast<Sum *>(memory), rows, cols, host_pitch<Sum>(width), 1};
    for (Index i = 0; i < rows; ++i)
      for (Index j = 0; j < cols; ++j)
        matrix(i, j) = 0;
    return matrix;
  }

  /// For A·Aᵀ, the same sums also fill the tile across the diagonal.
  void store(MatrixRef<Sum> const &sums, TileOrigin origin, MatrixRef<Output> const c) const {
    Coverage const coverage = problem.coverage;
    Output const alpha = problem.alpha;
    Output const beta = problem.beta;
    // With beta = 0 the old entry must not be read: it may be NaN.
    auto const update = [=](Output &entry, Sum const &sum) {
      entry = beta == Output(0) ? alpha * sum : alpha * sum + beta * entry;
    };
    for (Index i = 0; i < sums.rows; ++i)
      for (Index j = 0; j < sums.cols; ++j)
        if (coverage.stores(origin.row + i, origin.col + j))
          update(c(origin.row + i, origin.col + j), sums(i, j));
    if (coverage.has_symmetry())
      for (Index j = 0; j < sums.cols; ++j)
        for (Index i = 0; i < sums.rows; ++i)
          if (coverage.mirrors(origin.row + i, origin.col + j))
            update(c(origin.col + j, origin.row + i), coverage.mirrored(sums(i, j)));
  }
};

} // namespace tilemul::detail::blocked
