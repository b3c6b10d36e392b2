#pragma once

// Lesson 2, the tiled kernel: one team for each square tile of C.
//
// The team walks along k. At each step it copies a tile of A and a tile of B into scratch
// memory, and multiplies them there. A value that is read from memory once thus serves a whole
// row or column of the tile, which divides the naive kernel's reads by the tile's edge.

#include <tilemul/core/errors.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/core/tile_grid.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/loop_hints.hpp>
#include <tilemul/portable/view_of.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

template <class Space, class T>
struct TiledKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;

  // The policy. With two teams on a GPU's multiprocessor, one computes while the other waits.
  using Bounds = Kokkos::LaunchBounds<SpaceTraits<Space>::max_team_size, 2>;
  using Policy = Kokkos::TeamPolicy<Space, Bounds>;
  using Team = typename Policy::member_type;

  // The Views: a Matrix is in the caller's memory, and a Tile in the team's scratch.
  template <class Value>
  using Matrix = Kokkos::View<Value **, Kokkos::LayoutStride, typename Space::memory_space,
                              Kokkos::MemoryUnmanaged>;
  using Tile = Kokkos::View<Sum **, Kokkos::LayoutRight, typename Space::scratch_memory_space,
                            Kokkos::MemoryUnmanaged>;
  Matrix<T const> a; // m × k
  Matrix<T const> b; // k × n
  Matrix<Output> c;  // m × n
  Output alpha;
  Output beta;
  Coverage coverage; // for A·Aᵀ: which triangles of C are wanted
  TileGrid grid;     // for A·Aᵀ: only the tiles on and below the diagonal

  /// The values of k in one step: a constant, so that the compiler can unroll their loop. A GPU
  /// wants one for each lane to load, and the host as many as it can keep in registers.
  static constexpr int depth = is_host_space<Space> ? 8 : 32;

  /// A GPU's scratch has 32 banks, each of which serves one thread at a time. Rows of odd
  /// length put the entries of a column in different banks, so transposing costs nothing extra.
  KOKKOS_FUNCTION static int padded(int cols) { return cols | 1; }

  static std::size_t scratch_bytes(int edge) {
    return Tile::shmem_size(edge, padded(depth)) + Tile::shmem_size(depth, padded(edge)) +
           Tile::shmem_size(edge, padded(edge));
  }

  // The body, which every thread of a team runs.
  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const edge = grid.edge();
    TileOrigin const origin = grid[team.league_rank()];
    Tile const a_tile(team.team_scratch(0), edge, padded(depth));
    Tile const b_tile(team.team_scratch(0), depth, padded(edge));
    Tile const sums(team.team_scratch(0), edge, padded(edge));

    for_each_entry(team, edge, edge, [&](int i, int j) { sums(i, j) = 0; });
    for (Index p = 0; p < Index(a.extent(1)); p += depth) {
      load_tile(team, a, origin.row, p, edge, depth, a_tile);
      load_tile(team, b, p, origin.col, depth, edge, b_tile);
      team.team_barrier(); // wait until the tiles are complete
      multiply_tiles(team, edge, a_tile, b_tile, sums);
      team.team_barrier(); // wait until nobody reads them any more
    }

    for_each_entry(team, edge, edge, [&](int i, int j) {
      if (coverage.stores(origin.row + i, origin.col + j))
        update(origin.row + i, origin.col + j, sums(i, j));
    });
    // A·Aᵀ is symmetric, so the same sums fill the tile across the diagonal. They are read
    // transposed from scratch, which lets these writes follow the rows of C too.
    if (coverage.has_symmetry())
      for_each_entry(team, edge, edge, [&](int j, int i) {
        if (coverage.mirrors(origin.row + i, origin.col + j))
          update(origin.col + j, origin.row + i, sums(i, j));
      });
  }

  /// Shares rows among the team's threads, and a row's entries among a thread's vector lanes.
  /// On a GPU each lane is a hardware thread. On the host, lanes are a loop that vectorises.
  template <class Body>
  KOKKOS_FUNCTION static void for_each_entry(Team const &team, int rows, int cols,
                                             Body const &body) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, cols), [&](int col) { body(row, col); });
    });
  }

  /// Copies the rows × cols entries from (top, left) on to scratch, with zeros beyond the matrix.
  KOKKOS_FUNCTION static void load_tile(Team const &team, Matrix<T const> const &matrix, Index top,
                                        Index left, int rows, int cols, Tile const &tile) {
    auto const copy = [&](int i, int j) {
      bool const inside = top + i < Index(matrix.extent(0)) && left + j < Index(matrix.extent(1));
      tile(i, j) = inside ? Sum(matrix(top + i, left + j)) : Sum(0);
    };
    if (matrix.stride(1) <= matrix.stride(0))
      for_each_entry(team, rows, cols, copy);
    else
      // The transposition in scratch. In A·Aᵀ, B is Aᵀ, so its columns are contiguous. The lanes
      // go down a column, which coalesces the reads; only the writes to scratch are strided.
      for_each_entry(team, cols, rows, [&](int j, int i) { copy(i, j); });
  }

  /// sums += a_tile · b_tile, all in scratch.
  TILEMUL_ALSO_FOR_AVX2 KOKKOS_FUNCTION static void multiply_tiles(Team const &team, int edge,
                                                                   Tile const a_tile,
                                                                   Tile const b_tile,
                                                                   Tile const sums) {
    for_each_entry(team, edge, edge, [&](int i, int j) {
      Sum sum = sums(i, j);
      TILEMUL_UNROLL_ON_GPU
      for (int p = 0; p < depth; ++p)
        sum += a_tile(i, p) * b_tile(p, j);
      sums(i, j) = sum;
    });
  }

  /// Tiles may reach beyond C. With beta = 0 the old entry must not be read: it may be NaN.
  KOKKOS_FUNCTION void update(Index i, Index j, Sum sum) const {
    if (i < Index(c.extent(0)) && j < Index(c.extent(1)))
      c(i, j) = beta == Output(0) ? alpha * sum : alpha * sum + beta * c(i, j);
  }
};

/// Throws std::invalid_argument, with the limit, for an edge that is too large for the space.
template <class Space, class T>
void check_tile(int edge) {
  using Tiled = TiledKernel<Space, T>;
  constexpr int team_limit = SpaceTraits<Space>::max_team_size;
  if (Index const threads = Index{edge} * edge; !is_host_space<Space> && threads > team_limit)
    reject("tile ", edge, " needs a team of ", threads, " threads; the limit on ", Space::name(),
           " is ", team_limit);
  int const scratch_limit = Tiled::Policy::scratch_size_max(0);
  if (edge > scratch_limit || Tiled::scratch_bytes(edge) > std::size_t(scratch_limit))
    reject("tile ", edge, " needs ", edge * (edge + 2.0 * Tiled::depth) * sizeof(AccumulatorOf<T>),
           " bytes of team scratch, and padding; the limit on ", Space::name(), " is ",
           scratch_limit);
}

template <class Space, class T>
Plan launch(KernelTag<Kernel::tiled> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const &options) {
  using Tiled = TiledKernel<Space, T>;
  constexpr int default_edge = 32;
  int const edge = options.tile > 0 ? options.tile : default_edge;
  check_tile<Space, T>(edge);

  // A GPU's team has a thread for each row of the tile, and a lane for each column. Kokkos
  // wants a power of two for the lanes. The host's team is one thread.
  int const threads = lesser(edge, SpaceTraits<Space>::max_team_size);
  int lanes = SpaceTraits<Space>::max_vector_length;
  while (lanes / 2 >= edge)
    lanes /= 2;

  TileGrid const grid(problem.m(), problem.n(), edge, problem.coverage.has_symmetry());
  typename Tiled::Policy policy(space, league_size(grid), threads, lanes);
  policy.set_scratch_size(0, Kokkos::PerTeam(Tiled::scratch_bytes(edge)));
  Kokkos::parallel_for("tilemul::tiled", policy,
                       Tiled{view_of<Space>(problem.a), view_of<Space>(problem.b),
                             view_of<Space>(problem.c), problem.alpha, problem.beta,
                             problem.coverage, grid});
  return {"tiled", edge};
}

} // namespace tilemul::detail
