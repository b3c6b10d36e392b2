#pragma once

// The blocked kernel: a team stages panels of A and B in scratch memory, and
// each thread keeps a block of R × C entries of C in registers.
//
// The tiled kernel reads scratch twice per multiply-add. Here R + C reads feed
// R·C of them, which is what lets the arithmetic units become the limit.

#include <tilemul/core/tile_grid.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/league.hpp>
#include <tilemul/portable/operands.hpp>
#include <tilemul/portable/panel_loader.hpp>
#include <tilemul/portable/register_block.hpp>

namespace tilemul::detail::portable {

/// Edge is the tile's, and Width the number of values in one read from memory.
template <class Space, class T, int Edge, int R, int C, int Width, Lines ALines = Lines::either,
          Lines BLines = Lines::either>
struct BlockedKernel {
  static constexpr bool on_host = is_host_space<Space>;
  using Block = RegisterBlock<T, Edge, R, C, on_host>;

  // A GPU thread owns one block of the tile. A host thread is a team by itself
  // and goes through them all.
  static constexpr int threads = on_host ? 1 : Block::per_tile;
  static constexpr int blocks_per_thread = Block::per_tile / threads;

  /// The steps of k in a panel. The smallest tile needs 16 to give every thread a value.
  static constexpr int depth = on_host ? 64 : Edge == 16 ? 16 : 64 / sizeof(T);
  /// One packet of padding spreads a transposed deposit over the scratch banks.
  static constexpr int pitch = Edge + widest_packet<T>;
  /// The host's level 0 is no faster than its level 1, only smaller.
  static constexpr int scratch_level = on_host ? 1 : 0;

  /// Enough teams on a multiprocessor to hide one's barrier behind another's
  /// arithmetic, as long as the block and its operands still fit in registers.
  static constexpr int registers_per_thread = R * C * sizeof(T) <= 256 ? 128 : 256;
  static constexpr int resident_teams = lesser(65536 / registers_per_thread / threads, 16);

  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<threads, resident_teams>>;
  using Team = typename Policy::member_type;
  using Panel =
      Kokkos::View<T[depth][pitch], Kokkos::LayoutRight, typename Space::scratch_memory_space,
                   Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  // A buffer has a panel of A and one of B. A GPU uses two of them.
  static constexpr int panel_size = depth * pitch;
  static constexpr int buffer_size = 2 * panel_size;
  static constexpr std::size_t scratch_alignment = 16;
  static constexpr std::size_t scratch_bytes = (on_host ? 1 : 2) * buffer_size * sizeof(T);

  Operands<Space, T> x;
  MatrixRef<T const> a;
  MatrixRef<T const> b_transposed;
  TileGrid grid;
  bool overwrites_packets;

  static void launch(Space const &space, Problem<T> const &problem) {
    TileGrid const grid(problem.m(), problem.n(), Edge, problem.coverage.symmetric);
    bool const overwrites_packets = problem.beta == T(0) && problem.coverage.fill == Fill::full &&
                                    has_packet_rows(problem.c.as_const());
    Policy policy(space, league_size(grid), threads);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(scratch_bytes + scratch_alignment));
    Kokkos::parallel_for("tilemul::blocked", policy,
                         BlockedKernel{Operands<Space, T>(problem), problem.a,
                                       problem.b.transposed(), grid, overwrites_packets});
  }

  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const thread = on_host ? 0 : team.team_rank();
    TileOrigin const origin = grid[team.league_rank()];
    T *const scratch = static_cast<T *>(
        team.team_scratch(+scratch_level).get_shmem_aligned(+scratch_bytes, scratch_alignment));

    Block blocks[blocks_per_thread];
    if constexpr (on_host)
      multiply_alone(origin, scratch, blocks);
    else
      multiply_as_team(team, origin, scratch, blocks[0]);

    bool const is_interior = origin.row + Edge <= x.m() && origin.col + Edge <= x.n();
    for (int mine = 0; mine < blocks_per_thread; ++mine)
      blocks[mine].write(thread + mine, origin, x, overwrites_packets && is_interior);
  }

private:
  KOKKOS_FUNCTION void multiply_alone(TileOrigin origin, T *scratch, Block *blocks) const {
    Panel const a_panel(scratch);
    Panel const b_panel(scratch + panel_size);
    for (Index p = x.k() - round_up(x.k(), depth); p < x.k(); p += depth) {
      copy_panel<Edge, depth>(a, origin.row, p, a_panel);
      copy_panel<Edge, depth>(b_transposed, origin.col, p, b_panel);
      Block::template accumulate_all<depth, pitch>(blocks, a_panel.data(), b_panel.data());
    }
  }

  /// Every read runs ahead of its use. While one buffer is multiplied, the next
  /// panels travel through registers to the other; and while one step of k is
  /// multiplied, the factors of the next come from scratch, across the barrier too.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_as_team(Team const &team, TileOrigin origin, T *scratch,
                                                    Block &block) const {
    int const thread = team.team_rank();
    TeamPanelLoader<T, Edge, depth, threads, Width, ALines> a_loader(a, origin.row, thread);
    TeamPanelLoader<T, Edge, depth, threads, Width, BLines> b_loader(b_transposed, origin.col,
                                                                     thread);
    int buffer = 0;
    auto const publish_panels = [&] {
      a_loader.deposit(Panel(scratch + buffer));
      b_loader.deposit(Panel(scratch + buffer + panel_size));
      team.team_barrier();
    };
    auto const read = [&](int p) {
      return Block::read(thread, Panel(scratch + buffer), Panel(scratch + buffer + panel_size), p);
    };

    publish_panels();
    auto factors = read(0);
    for (auto panels = static_cast<int>(ceil_div(x.k(), depth)); panels > 0; --panels) {
      a_loader.fetch(panels > 1);
      b_loader.fetch(panels > 1);
      TILEMUL_UNROLL
      for (int p = 1; p <= depth; ++p) {
        if (p == depth) {
          buffer ^= buffer_size;
          publish_panels();
        }
        auto const next = read(p % depth);
        block.accumulate(factors);
        factors = next;
      }
    }
  }
};

} // namespace tilemul::detail::portable
