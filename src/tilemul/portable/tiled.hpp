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
#include <tilemul/portable/packet.hpp>
#include <tilemul/portable/view_of.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

/// FixedEdge is the edge of the tiles if it is known when compiling, and otherwise 0.
/// Teams is how many of the largest teams must fit a GPU's multiprocessor, or 0 for any number.
template <class Space, class T, int FixedEdge = 0, int Teams = 0>
struct TiledKernel {
  using Sum = AccumulatorOf<T>;
  using Output = OutputOf<T>;

  // The policy. Its bounds tell the compiler how many registers a thread may use.
  using Bounds = Kokkos::LaunchBounds<SpaceTraits<Space>::max_team_size, Teams>;
  using Policy = Kokkos::TeamPolicy<Space, Bounds>;
  using Team = typename Policy::member_type;

  // The Views: a Matrix is in the caller's memory, and a Tile in the team's scratch.
  template <class Data>
  using Strided = Kokkos::View<Data, Kokkos::LayoutStride, typename Space::memory_space,
                               Kokkos::MemoryUnmanaged>;
  template <class Value>
  using Matrix = Strided<Value **>;
  template <class Layout>
  using Scratch =
      Kokkos::View<Sum **, Layout, typename Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  using Tile = Scratch<Kokkos::LayoutRight>;
  // The host's vectors run along the rows of C, and so down the columns of the tile of Bᵀ.
  using BTile = std::conditional_t<is_host_space<Space>, Scratch<Kokkos::LayoutLeft>, Tile>;
  // The first index counts the matrices of a batch. A single product is a batch of one.
  Strided<T const ***> all_a;            // each m × k
  Strided<T const ***> all_b_transposed; // each n × k. For A·Aᵀ, this is A itself.
  Strided<Output ***> all_c;             // each m × n
  Output alpha;
  Output beta;
  Coverage coverage;       // for A·Aᵀ: which triangles of C are wanted
  Conjugation conjugation; // of complex factors
  TileGrid grid;           // for A·Aᵀ: only the tiles on and below the diagonal

  /// The values of k in one step. A GPU's tiles are square, so that each thread copies one entry.
  /// The host takes as many values as it can keep in registers.
  KOKKOS_FUNCTION static int depth(int edge) { return is_host_space<Space> ? 8 : edge; }

  /// A packet is `width` neighbours in a tile's row, which a GPU reads with one instruction.
  static constexpr int width = FixedEdge > 0 ? packet_width<Space, Sum> : 1;
  using Values = Packet<Sum, width>;

  /// A GPU's scratch has 32 banks, each of which serves one thread at a time. Rows with an odd
  /// number of packets start in different banks.
  KOKKOS_FUNCTION static int pitch(int cols) { return (cols / width | 1) * width; }

  /// As View(team.team_scratch(0), rows, cols), but aligned for packets.
  template <class View>
  KOKKOS_FUNCTION static View new_tile(Team const &team, int rows, int cols) {
    std::size_t const bytes = sizeof(Sum) * rows * cols;
    void *const memory = team.team_scratch(0).get_shmem_aligned(bytes, alignof(Values));
    return View(static_cast<Sum *>(memory), rows, cols);
  }

  static std::size_t scratch_bytes(int edge) {
    return sizeof(Sum) * edge * (2 * pitch(depth(edge)) + pitch(edge)) + 3 * alignof(Values);
  }

  // The body, which every thread of a team runs.
  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const edge = FixedEdge > 0 ? FixedEdge : grid.edge();
    TileOrigin const origin = grid[team.league_rank()];
    Matrix<T const> const a = matrix_of(all_a, origin.matrix);
    Matrix<T const> const b_transposed = matrix_of(all_b_transposed, origin.matrix);
    auto const a_tile = new_tile<Tile>(team, edge, pitch(depth(edge)));
    auto const b_tile = new_tile<BTile>(team, edge, pitch(depth(edge)));
    auto const sums = new_tile<Tile>(team, edge, pitch(edge));

    for_each_entry(team, edge, edge, [&](int i, int j) { sums(i, j) = 0; });
    for (Index p = 0; p < Index(a.extent(1)); p += depth(edge)) {
      for_each_entry(team, edge, depth(edge), [&](int row, int col) {
        // Both reads start before either is needed, so their waits overlap.
        Entry const from_a = read(a, origin.row, p, row, col);
        Entry const from_b = read(b_transposed, origin.col, p, row, col);
        a_tile(from_a.row, from_a.col) = conjugate_if(conjugation.a, from_a.value);
        b_tile(from_b.row, from_b.col) = conjugate_if(conjugation.b, from_b.value);
      });
      team.team_barrier(); // wait until the tiles are complete
      multiply_tiles(team, edge, a_tile, b_tile, sums);
      team.team_barrier(); // wait until nobody reads them any more
    }

    Matrix<Output> const c = matrix_of(all_c, origin.matrix);
    for_each_entry(team, edge, edge, [&](int i, int j) {
      if (coverage.stores(origin.row + i, origin.col + j))
        update(c, origin.row + i, origin.col + j, sums(i, j));
    });
    // A·Aᵀ is symmetric, so the same sums fill the tile across the diagonal. They are read
    // transposed from scratch, which lets these writes follow the rows of C too.
    if (coverage.has_symmetry())
      for_each_entry(team, edge, edge, [&](int j, int i) {
        if (coverage.mirrors(origin.row + i, origin.col + j))
          update(c, origin.col + j, origin.row + i, coverage.mirrored(sums(i, j)));
      });
  }

  template <class Value>
  KOKKOS_FUNCTION static Matrix<Value> matrix_of(Strided<Value ***> const &all, Index matrix) {
    return Kokkos::subview(all, matrix, Kokkos::ALL(), Kokkos::ALL());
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
      body(unsigned(team.team_rank()) / cols, unsigned(team.team_rank()) % cols);
  }

  struct Entry {
    int row;
    int col;
    Sum value;
  };

  /// Reads one entry of the tile that starts at (top, left), or zero beyond the matrix. If columns
  /// are contiguous, as in Bᵀ for a row-major B, a GPU's threads trade row for column. Their reads
  /// then coalesce, and only their writes to scratch are strided.
  KOKKOS_FUNCTION static Entry read(Matrix<T const> const &matrix, Index top, Index left, int row,
                                    int col) {
    bool const trades = !is_host_space<Space> && matrix.stride(0) < matrix.stride(1);
    int const i = trades ? col : row;
    int const j = trades ? row : col;
    bool const inside = top + i < Index(matrix.extent(0)) && left + j < Index(matrix.extent(1));
    return {i, j, inside ? Sum(matrix(top + i, left + j)) : Sum(0)};
  }

  /// Which sum the thread at (row, col) works on. Scratch serves packets twice as fast if pairs of
  /// threads read the same one, so the threads take two rows in a zigzag. With an edge of 4:
  ///
  ///     the threads   0 1 2 3     the thread that owns each sum   0 2 4 6
  ///                   4 5 6 7                                     1 3 5 7
  KOKKOS_FUNCTION static Kokkos::pair<int, int> zigzag(int row, int col, int edge) {
    if constexpr (width > 1)
      return {row / 2 * 2 + col % 2, row % 2 * (edge / 2) + col / 2};
    return {row, col};
  }

  /// sums += a_tile · b_tileᵀ. For A·Aᵀ this is the transposition in scratch: both tiles were
  /// copied from rows of A, and only here do the rows of the second stand for columns of Aᵀ.
  TILEMUL_FOR_EACH_ISA KOKKOS_FUNCTION static void multiply_tiles(Team const &team, int edge,
                                                                  Tile const a_tile,
                                                                  BTile const b_tile,
                                                                  Tile const sums) {
    for_each_entry(team, edge, edge, [&](int row, int col) {
      auto const [i, j] = zigzag(row, col, edge);
      Sum sum = sums(i, j);
      for (int p = 0; p < depth(edge); p += width) {
        Values const &from_a = Values::load(a_tile(i, p));
        Values const &from_b = Values::load(b_tile(j, p));
        for (int lane = 0; lane < width; ++lane)
          sum += from_a.lane[lane] * from_b.lane[lane];
      }
      sums(i, j) = sum;
    });
  }

  /// Tiles may reach beyond C. With beta = 0 the old entry must not be read: it may be NaN.
  KOKKOS_FUNCTION void update(Matrix<Output> const &c, Index i, Index j, Sum sum) const {
    if (i < Index(c.extent(0)) && j < Index(c.extent(1)))
      c(i, j) = beta == Output(0) ? alpha * sum : alpha * sum + beta * c(i, j);
  }

  // The launch: a league with a team for each tile, and scratch for each team.
  static void run(Space const &space, Problem<T> const &problem, int edge) {
    TileGrid const grid(problem, edge);
    Batch const &batch = problem.batch;
    Policy policy(space, league_size(grid), is_host_space<Space> ? 1 : edge * edge);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes(edge)));
    Kokkos::parallel_for(
        "tilemul::tiled", policy,
        TiledKernel{view_of<Space>(problem.a, batch.count, batch.a_stride),
                    view_of<Space>(problem.b.transposed(), batch.count, batch.b_stride),
                    view_of<Space>(problem.c, batch.count, batch.c_stride), problem.alpha,
                    problem.beta, problem.coverage, problem.conjugation, grid});
  }
};

/// Throws std::invalid_argument, with the limit, for an edge that is too large for the space.
template <class Space, class T>
void check_tile(Space const &space, int edge) {
  using Tiled = TiledKernel<Space, T>;
  int const team_limit = SpaceTraits<Space>::team_size_limit(space);
  if (Index const threads = Index{edge} * edge; !is_host_space<Space> && threads > team_limit)
    reject("tile ", edge, " needs a team of ", threads, " threads; the limit on ", Space::name(),
           " is ", team_limit);
  int const scratch_limit = Tiled::Policy::scratch_size_max(0);
  std::size_t const bytes = Tiled::scratch_bytes(lesser(edge, scratch_limit)); // cannot overflow
  if (bytes > std::size_t(scratch_limit))
    reject("tile ", edge, " needs at least ", bytes, " bytes of team scratch; the limit on ",
           Space::name(), " is ", scratch_limit);
}

/// With two teams on a GPU's multiprocessor, one computes while the other waits. Not all hold two.
template <class Space, class T>
void run_with_largest_teams(Space const &space, Problem<T> const &problem) {
  constexpr int edge = 32;
  using Pair = TiledKernel<Space, T, edge, 2>;
  if constexpr (SpaceTraits<Space>::resident_threads >= 2 * edge * edge)
    if (SpaceTraits<Space>::multiprocessor(space).holds(2, edge * edge, Pair::scratch_bytes(edge)))
      return Pair::run(space, problem, edge);
  TiledKernel<Space, T, edge>::run(space, problem, edge);
}

template <class Space, class T>
Plan launch(KernelTag<Kernel::tiled> /*kernel*/, Space const &space, Problem<T> const &problem,
            Options const &options) {
  bool const is_roomy =
      is_host_space<Space> || SpaceTraits<Space>::team_size_limit(space) >= 32 * 32;
  // Three tiles of 32 × 32 complex doubles would not fit a GPU's scratch.
  int const default_edge = is_roomy && sizeof(AccumulatorOf<T>) <= 8 ? 32 : 16;
  int const edge = options.tile > 0 ? options.tile : default_edge;
  check_tile<Space, T>(space, edge);
  // With a constant edge the compiler unrolls the inner loop and works out its addresses.
  switch (edge) {
  case 16: TiledKernel<Space, T, 16>::run(space, problem, edge); break;
  case 32: run_with_largest_teams(space, problem); break;
  default: TiledKernel<Space, T>::run(space, problem, edge);
  }
  return {"tiled", edge};
}

} // namespace tilemul::detail
