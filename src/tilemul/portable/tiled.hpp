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

/// FixedEdge is the edge of the tiles if it is known when compiling, and otherwise 0.
template <class Space, class T, int FixedEdge = 0>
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

  /// The values of k in one step. A GPU's tiles are square, so that each thread copies one entry.
  /// The host takes as many values as it can keep in registers.
  KOKKOS_FUNCTION static int depth(int edge) { return is_host_space<Space> ? 8 : edge; }

  /// A GPU's scratch has 32 banks, each of which serves one thread at a time. Rows of odd
  /// length put the entries of a column in different banks, so transposing costs nothing extra.
  KOKKOS_FUNCTION static int padded(int cols) { return cols | 1; }

  static std::size_t scratch_bytes(int edge) {
    return Tile::shmem_size(edge, padded(depth(edge))) +
           Tile::shmem_size(depth(edge), padded(edge)) + Tile::shmem_size(edge, padded(edge));
  }

  // The body, which every thread of a team runs.
  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const edge = FixedEdge > 0 ? FixedEdge : grid.edge();
    TileOrigin const origin = grid[team.league_rank()];
    Tile const a_tile(team.team_scratch(0), edge, padded(depth(edge)));
    Tile const b_tile(team.team_scratch(0), depth(edge), padded(edge));
    Tile const sums(team.team_scratch(0), edge, padded(edge));

    for_each_entry(team, edge, edge, [&](int i, int j) { sums(i, j) = 0; });
    for (Index p = 0; p < Index(a.extent(1)); p += depth(edge)) {
      load_tile(team, a, origin.row, p, edge, depth(edge), a_tile);
      load_tile(team, b, p, origin.col, depth(edge), edge, b_tile);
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

  /// Calls body(row, col) for each entry of a tile. A GPU's team has a thread for each, with
  /// neighbours in the same row. The host's team is one thread, whose inner loop vectorises.
  template <class Body>
  KOKKOS_FUNCTION static void for_each_entry(Team const &team, int rows, int cols,
                                             Body const &body) {
    if constexpr (is_host_space<Space>)
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, cols),
                             [&](int col) { body(row, col); });
      });
    else
      body(team.team_rank() / cols, team.team_rank() % cols);
  }

  /// Copies the rows × cols entries from (top, left) on to scratch, with zeros beyond the matrix.
  KOKKOS_FUNCTION static void load_tile(Team const &team, Matrix<T const> const &matrix, Index top,
                                        Index left, int rows, int cols, Tile const &tile) {
    // The transposition in scratch. In A·Aᵀ, B is Aᵀ, whose columns are contiguous. Neighbouring
    // threads then go down a column, so the reads coalesce and only the writes are strided.
    bool const transposes = matrix.stride(0) < matrix.stride(1);
    for_each_entry(team, transposes ? cols : rows, transposes ? rows : cols,
                   [&](int slow, int fast) {
                     int const i = transposes ? fast : slow;
                     int const j = transposes ? slow : fast;
                     bool const inside =
                         top + i < Index(matrix.extent(0)) && left + j < Index(matrix.extent(1));
                     tile(i, j) = inside ? Sum(matrix(top + i, left + j)) : Sum(0);
                   });
  }

  /// sums += a_tile · b_tile, all in scratch.
  TILEMUL_ALSO_FOR_AVX2 KOKKOS_FUNCTION static void multiply_tiles(Team const &team, int edge,
                                                                   Tile const a_tile,
                                                                   Tile const b_tile,
                                                                   Tile const sums) {
    for_each_entry(team, edge, edge, [&](int i, int j) {
      Sum sum = sums(i, j);
      for (int p = 0; p < depth(edge); ++p)
        sum += a_tile(i, p) * b_tile(p, j);
      sums(i, j) = sum;
    });
  }

  /// Tiles may reach beyond C. With beta = 0 the old entry must not be read: it may be NaN.
  KOKKOS_FUNCTION void update(Index i, Index j, Sum sum) const {
    if (i < Index(c.extent(0)) && j < Index(c.extent(1)))
      c(i, j) = beta == Output(0) ? alpha * sum : alpha * sum + beta * c(i, j);
  }

  // The launch: a league with a team for each tile, and scratch for each team.
  static void run(Space const &space, Problem<T> const &problem, int edge) {
    TileGrid const grid(problem.m(), problem.n(), edge, problem.coverage.has_symmetry());
    Policy policy(space, league_size(grid), is_host_space<Space> ? 1 : edge * edge);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes(edge)));
    Kokkos::parallel_for("tilemul::tiled", policy,
                         TiledKernel{view_of<Space>(problem.a), view_of<Space>(problem.b),
                                     view_of<Space>(problem.c), problem.alpha, problem.beta,
                                     problem.coverage, grid});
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
  std::size_t const bytes = Tiled::scratch_bytes(lesser(edge, scratch_limit)); // cannot overflow
  if (bytes > std::size_t(scratch_limit))
    reject("tile ", edge, " needs at least ", bytes, " bytes of team scratch; the limit on ",
           Space::name(), " is ", scratch_limit);
}

template <class Space, class T>
Plan launch(KernelTag<Kernel::tiled> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const &options) {
  constexpr int default_edge = 32;
  int const edge = options.tile > 0 ? options.tile : default_edge;
  check_tile<Space, T>(edge);
  // With a constant edge the compiler unrolls the inner loop and works out its addresses.
  switch (edge) {
  case 16: TiledKernel<Space, T, 16>::run(space, problem, edge); break;
  case 32: TiledKernel<Space, T, 32>::run(space, problem, edge); break;
  default: TiledKernel<Space, T>::run(space, problem, edge);
  }
  return {"tiled", edge};
}

} // namespace tilemul::detail
