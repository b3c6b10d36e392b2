// The tiled kernel: a team stages square tiles of A and B in scratch memory,
// and each of its threads computes one entry of C from them.
//
// A value that is read from memory once serves a whole row or column of the
// tile, which divides the naive kernel's reads by the tile's edge.

#include <tilemul/core/errors.hpp>
#include <tilemul/core/tile_grid.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/host_vectors.hpp>
#include <tilemul/portable/kernels.hpp>
#include <tilemul/portable/league.hpp>
#include <tilemul/portable/operands.hpp>

namespace tilemul::detail::portable {

template <class Space, class T>
struct TiledKernel {
  static constexpr int max_threads = 1024;
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<max_threads, 2>>;
  using Team = typename Policy::member_type;
  using Tile = Kokkos::View<T **, Kokkos::LayoutRight, typename Space::scratch_memory_space,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Operands<Space, T> x;
  TileGrid grid;

  /// Scratch memory has 32 banks. With an odd row length, the entries of a
  /// column lie in different banks, so transposing a tile causes no conflicts.
  /// The host has no banks, and wants its rows to be whole vectors.
  KOKKOS_FUNCTION static int padded(int edge) { return is_host_space<Space> ? edge : edge | 1; }

  static std::size_t scratch_bytes(int edge) { return 3 * Tile::shmem_size(edge, padded(edge)); }

  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const edge = grid.edge();
    TileOrigin const origin = grid[team.league_rank()];
    Tile const a(team.team_scratch(0), edge, padded(edge));
    Tile const b(team.team_scratch(0), edge, padded(edge));
    // In scratch too, because a host thread owns every entry, not just one.
    Tile const sums(team.team_scratch(0), edge, padded(edge));

    for_each_cell(team, [&](int i, int j) { sums(i, j) = 0; });
    for (Index depth = 0; depth < x.k(); depth += edge) {
      stage(team, x.a, origin.row, depth, a);
      stage(team, x.b, depth, origin.col, b);
      team.team_barrier(); // the tiles are complete
      if constexpr (is_host_space<Space>)
        accumulate_rows(edge, a.data(), b.data(), sums.data());
      else
        for_each_cell(team, [&](int i, int j) {
          T sum = sums(i, j);
          for (int p = 0; p < edge; ++p)
            sum += a(i, p) * b(p, j);
          sums(i, j) = sum;
        });
      team.team_barrier(); // nobody still reads them
    }

    for_each_cell(
        team, [&](int i, int j) { x.store(origin.row + i, origin.col + j, x.alpha * sums(i, j)); });
    // For A·Aᵀ only the tiles of one triangle run. Each writes its mirror image
    // as well, and reads its sums transposed so that these writes follow rows too.
    if (x.coverage.symmetric)
      for_each_cell(team, [&](int j, int i) {
        x.mirror(origin.row + i, origin.col + j, x.alpha * sums(i, j));
      });
  }

  /// A GPU team has a thread for each cell. On the host a team is one thread,
  /// whose vector lanes take the cells of a row.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_cell(Team const &team, Body const &body) const {
    int const edge = grid.edge();
    if constexpr (is_host_space<Space>)
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, edge), [&](int slow) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, edge),
                             [&](int fast) { body(slow, fast); });
      });
    else
      body(team.team_rank() / edge, team.team_rank() % edge);
  }

  /// sums += a·b on the host: the loop over a row's cells goes innermost, where it vectorises.
  TILEMUL_WIDE_VECTORS KOKKOS_FUNCTION static void accumulate_rows(int edge, T const *a, T const *b,
                                                                   T *sums) {
    int const pitch = padded(edge);
    for (int p = 0; p < edge; ++p)
      for (int i = 0; i < edge; ++i) {
        T const factor = a[i * pitch + p];
        TILEMUL_SIMD
        for (int j = 0; j < edge; ++j)
          sums[i * pitch + j] += factor * b[p * pitch + j];
      }
  }

  /// Copies the tile at (row, col) to scratch, with zeros beyond the matrix.
  ///
  /// Neighbouring threads always read neighbouring addresses. For A·Aᵀ, where B is
  /// Aᵀ, both tiles are thus read along the rows of A, and the second is
  /// transposed on its way into scratch.
  KOKKOS_FUNCTION void stage(Team const &team, Matrix<Space, T const> const &matrix, Index row,
                             Index col, Tile const &tile) const {
    bool const along_rows = matrix.stride(1) <= matrix.stride(0);
    for_each_cell(team, [&](int slow, int fast) {
      int const i = along_rows ? slow : fast;
      int const j = along_rows ? fast : slow;
      bool const inside = row + i < Index(matrix.extent(0)) && col + j < Index(matrix.extent(1));
      tile(i, j) = inside ? matrix(row + i, col + j) : T(0);
    });
  }
};

template <class Space, class T>
Plan tiled(Space const &space, Problem<T> const &problem, Options const &options) {
  using Kernel = TiledKernel<Space, T>;
  using Policy = typename Kernel::Policy;
  constexpr int default_edge = 32;
  int const edge = options.tile > 0 ? options.tile : default_edge;

  Index const threads = is_host_space<Space> ? 1 : Index{edge} * edge;
  if (threads > Kernel::max_threads)
    reject("tile ", edge, " needs a team of ", threads, " threads; the limit on ", Space::name(),
           " is ", +Kernel::max_threads);
  auto const scratch_limit = static_cast<std::size_t>(Policy::scratch_size_max(0));
  if (static_cast<std::size_t>(edge) > scratch_limit || Kernel::scratch_bytes(edge) > scratch_limit)
    reject("tile ", edge, " needs ", 3.0 * edge * Kernel::padded(edge) * sizeof(T),
           " bytes of team scratch; the limit on ", Space::name(), " is ", scratch_limit);

  TileGrid const grid(problem.m(), problem.n(), edge, problem.coverage.symmetric);
  Policy policy(space, league_size(grid), static_cast<int>(threads));
  policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes(edge)));
  Kokkos::parallel_for("tilemul::tiled", policy, Kernel{Operands<Space, T>(problem), grid});
  return {"tiled", edge};
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template Plan tiled(Space const &, Problem<T> const &, Options const &);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::portable
