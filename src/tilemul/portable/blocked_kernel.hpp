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
#include <tilemul/portable/unroll.hpp>

namespace tilemul::detail::portable {

/// Edge is the tile's, and Width the number of values in one read from memory.
template <class Space, class T, int Edge, int R, int C, int Width>
struct BlockedKernel {
  static constexpr bool on_host = is_host_space<Space>;

  // A GPU thread owns one block of the tile. A host thread is a team by itself
  // and goes through them all.
  static constexpr int blocks_down = Edge / R;
  static constexpr int blocks_across = Edge / C;
  static constexpr int blocks = blocks_down * blocks_across;
  static constexpr int threads = on_host ? 1 : blocks;
  static constexpr int blocks_per_thread = blocks / threads;

  /// The steps of k in a panel.
  static constexpr int depth = on_host ? 32 : 64 / sizeof(T);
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
  using Loader = PanelLoader<T, Edge, depth, threads, Width>;
  using Block = T[R][C];

  // Two buffers, each with a panel of A and one of B.
  static constexpr int panel_size = depth * pitch;
  static constexpr std::size_t scratch_alignment = 16;
  static constexpr std::size_t scratch_bytes = 4 * panel_size * sizeof(T);

  Operands<Space, T> x;
  MatrixRef<T const> a;
  MatrixRef<T const> b_transposed;
  TileGrid grid;

  static void launch(Space const &space, Problem<T> const &problem) {
    TileGrid const grid(problem.m(), problem.n(), Edge, problem.coverage.symmetric);
    Policy policy(space, league_size(grid), threads);
    policy.set_scratch_size(scratch_level, Kokkos::PerTeam(scratch_bytes + scratch_alignment));
    Kokkos::parallel_for(
        "tilemul::blocked", policy,
        BlockedKernel{Operands<Space, T>(problem), problem.a, problem.b.transposed(), grid});
  }

  KOKKOS_FUNCTION void operator()(Team const &team) const {
    int const thread = on_host ? 0 : team.team_rank();
    TileOrigin const origin = grid[team.league_rank()];
    T *const scratch = static_cast<T *>(
        team.team_scratch(scratch_level).get_shmem_aligned(+scratch_bytes, scratch_alignment));
    Loader a_loader(a, origin.row, thread);
    Loader b_loader(b_transposed, origin.col, thread);
    auto const fetch = [&](Index k_left) {
      int const steps = static_cast<int>(lesser<Index>(k_left, depth));
      a_loader.fetch(steps);
      b_loader.fetch(steps);
    };

    // While one buffer is multiplied, the next panels are on their way to
    // registers, and then go into the other buffer: one barrier per panel.
    Block sums[blocks_per_thread] = {};
    int buffer = 0;
    fetch(x.k());
    for (Index k_left = x.k(); k_left > 0; k_left -= depth, buffer ^= 1) {
      Panel const a_panel(scratch + 2 * buffer * panel_size);
      Panel const b_panel(a_panel.data() + panel_size);
      a_loader.deposit(a_panel);
      b_loader.deposit(b_panel);
      team.team_barrier();
      if (k_left > depth)
        fetch(k_left - depth);
      for (int mine = 0; mine < blocks_per_thread; ++mine)
        accumulate(thread + mine, a_panel, b_panel, sums[mine]);
    }

    for (int mine = 0; mine < blocks_per_thread; ++mine)
      write(thread + mine, origin, sums[mine]);
  }

private:
  // A block's rows are not consecutive: they come in packets, dealt in turn to
  // the blocks of the tile, so that neighbouring threads read neighbouring
  // packets of scratch. Columns likewise.
  static constexpr int row_packet = lesser(R, widest_packet<T>);
  static constexpr int col_packet = lesser(C, widest_packet<T>);

  // Threads zigzag through two rows of blocks. A pair of them then shares its
  // packets of B, and every other one those of A, which halves the time that a
  // warp's read of scratch takes.
  KOKKOS_FUNCTION static int row_of(unsigned block, int r) {
    int const down = block / (2 * blocks_across) * 2 + block % 2;
    return (r / row_packet * blocks_down + down) * row_packet + r % row_packet;
  }

  KOKKOS_FUNCTION static int col_of(unsigned block, int c) {
    int const across = block / 2 % blocks_across;
    return (c / col_packet * blocks_across + across) * col_packet + c % col_packet;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void accumulate(int block, Panel const &a_panel,
                                                     Panel const &b_panel, Block &sums) {
    using Rows = Packet<T, row_packet>;
    using Cols = Packet<T, col_packet>;
    TILEMUL_UNROLL
    for (int p = 0; p < depth; ++p) {
      Rows rows[R / row_packet];
      Cols cols[C / col_packet];
      TILEMUL_UNROLL
      for (int r = 0; r < R; r += row_packet)
        rows[r / row_packet] = Rows::at(a_panel(p, row_of(block, r)));
      TILEMUL_UNROLL
      for (int c = 0; c < C; c += col_packet)
        cols[c / col_packet] = Cols::at(b_panel(p, col_of(block, c)));
      TILEMUL_UNROLL
      for (int r = 0; r < R; ++r) {
        TILEMUL_UNROLL
        for (int c = 0; c < C; ++c)
          sums[r][c] +=
              rows[r / row_packet].lane[r % row_packet] * cols[c / col_packet].lane[c % col_packet];
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int block, TileOrigin origin, Block const &sums) const {
    // The copy may be indexed by variables without dragging `sums` out of
    // registers, and spares unrolling all the tests below R·C times.
    Block copy;
    TILEMUL_UNROLL
    for (int entry = 0; entry < R * C; ++entry)
      copy[entry / C][entry % C] = sums[entry / C][entry % C];

    for (int entry = 0; entry < R * C; ++entry) {
      Index const i = origin.row + row_of(block, entry / C);
      Index const j = origin.col + col_of(block, entry % C);
      x.store(i, j, copy[entry / C][entry % C]);
      x.mirror(i, j, copy[entry / C][entry % C]);
    }
  }
};

} // namespace tilemul::detail::portable
