#pragma once

// Lesson 3, the blocked kernel: each thread keeps a block of MR × NR sums in registers.
//
// The tiled kernel reads two values for each multiply-add. Here MR values of A and NR values
// of B feed MR·NR multiply-adds, so the arithmetic units become the limit. This file is the
// algorithm on a GPU. The files in blocked/ hold its parts:
//
//   register_block.hpp   which sums a thread owns, and their rank-1 update
//   panel_loader.hpp     from memory to scratch, with prefetching
//   double_buffer.hpp    double buffering of the panels in scratch
//   epilogue.hpp         from registers to C
//   host.hpp             the same algorithm on a CPU, in its plain form
//   microkernels.cpp     the compiled copies of its inner loop
//   tilings.hpp          the tiles and blocks that are compiled
//   launch.hpp           the choice among the compiled tilings

#include <tilemul/core/problem.hpp>
#include <tilemul/core/tile_grid.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/blocked/double_buffer.hpp>
#include <tilemul/portable/blocked/epilogue.hpp>
#include <tilemul/portable/blocked/panel_loader.hpp>
#include <tilemul/portable/blocked/register_block.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::blocked {

/// A team computes a tile of Edge × Edge entries of C. Loads says how A and B can be read.
template <class Space, class T, int Edge, int MR, int NR, class Loads>
struct BlockedKernel {
  using Traits = SpaceTraits<Space>;
  using Sum = AccumulatorOf<T>;
  using Block = RegisterBlock<Space, Sum, Edge, MR, NR>;

  static constexpr int threads = Block::per_tile;

  // A panel is the part of A or B that a tile needs for `depth` values of k. That is 64 bytes of
  // each row, or 32 if four such panels would not fit scratch. A tile of 16 always has depth 16, so
  // that each thread has a value to load.
  static constexpr int pitch = Edge + packet_width<Space, Sum>; // padded against bank conflicts
  static constexpr int depth_bytes = 4 * 64 * pitch <= Traits::scratch_bytes ? 64 : 32;
  static constexpr int depth = Edge == 16 ? 16 : depth_bytes / sizeof(Sum);
  using Panel = Kokkos::View<Sum[depth][pitch], Kokkos::LayoutRight,
                             typename Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  // A buffer holds a panel of A and one of B. The team fills one buffer while it reads another.
  static constexpr int panel_size = depth * pitch;
  static constexpr int buffer_size = 2 * panel_size;
  static constexpr std::size_t scratch_bytes = 2 * buffer_size * sizeof(Sum);
  // Swapping pointers to the buffers is faster, but takes more registers. A large block of 4-byte
  // sums has none to spare, unless A is k-major.
  static constexpr bool swaps_pointers = MR < 8 || sizeof(Sum) > 4 || Loads::a == Major::k;
  using Buffers = DoubleBuffer<Sum, buffer_size, /*AsPointers=*/swaps_pointers>;

  // The policy. Its bounds limit the registers, so that several teams fit a multiprocessor, and
  // one can compute while another waits at a barrier. Where bounds cannot ask for several teams,
  // as on HIP, the compiler needs more registers than that limit would leave it.
  static constexpr LaunchLimits limits = Traits::least_multiprocessor.teams > 1
                                             ? launch_limits(threads, Block::register_bytes,
                                                             scratch_bytes,
                                                             Traits::least_multiprocessor)
                                             : LaunchLimits{threads, 1};
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<limits.threads, limits.teams>>;
  using Team = typename Policy::member_type;

  MatrixRef<T const> a;            // m × k
  MatrixRef<T const> b_transposed; // n × k, so that one loader serves both
  Conjugation conjugation;
  Batch batch;
  Epilogue<Space, OutputOf<T>> epilogue;
  TileGrid grid;

  static void launch(Space const &space, Problem<T> const &problem) {
    TileGrid const grid(problem, Edge);
    Policy policy(space, league_size(grid), threads);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + Traits::load_bytes));
    Kokkos::parallel_for("tilemul::blocked", policy,
                         BlockedKernel{problem.a, problem.b.transposed(), problem.conjugation,
                                       problem.batch, Epilogue<Space, OutputOf<T>>(problem), grid});
  }

  // The body, which every thread of a team runs.
  KOKKOS_FUNCTION void operator()(Team const &team) const {
    TileOrigin const origin = grid[team.league_rank()];
    Block block;
    multiply(team, origin, block);
    epilogue.store(block, team.team_rank(), origin);
  }

private:
  KOKKOS_FORCEINLINE_FUNCTION static Sum *aligned_scratch(Team const &team) {
    // Copies, because device code cannot take a reference to a static member.
    constexpr std::size_t bytes = scratch_bytes;
    constexpr std::size_t alignment = Traits::load_bytes;
    return static_cast<Sum *>(team.team_scratch(0).get_shmem_aligned(bytes, alignment));
  }

  /// Copies two panels, multiplies them, and goes on along k, as a software pipeline. Few threads
  /// fit a multiprocessor when each has many registers, so they cannot hide each other's waits,
  /// and every read must start early: the next panels from memory, the next fragments from scratch.
  KOKKOS_FORCEINLINE_FUNCTION void multiply(Team const &team, TileOrigin origin,
                                            Block &block) const {
    int const thread = team.team_rank();
    PanelLoader<T, Edge, depth, threads, Loads::width, Loads::a> a_loader(
        a.shifted(origin.matrix * batch.a_stride), origin.row, thread);
    PanelLoader<T, Edge, depth, threads, Loads::width, Loads::b> b_loader(
        b_transposed.shifted(origin.matrix * batch.b_stride), origin.col, thread);
    Buffers buffers(aligned_scratch(team));
    auto const publish_panels = [&] {
      a_loader.store(Panel(buffers.in_use()), conjugation.a);
      b_loader.store(Panel(buffers.in_use() + panel_size), conjugation.b);
      team.team_barrier();
    };
    auto const load_fragments = [&](int p) {
      return Block::load(thread, Panel(buffers.in_use()), Panel(buffers.in_use() + panel_size), p);
    };

    publish_panels();
    auto fragments = load_fragments(0);
    for (auto panels = static_cast<int>(ceil_div(a.cols, depth)); panels > 0; --panels) {
      a_loader.prefetch_if(panels > 1);
      b_loader.prefetch_if(panels > 1);
      // Each round loads the fragments for the next p, and multiplies those for this one.
      TILEMUL_UNROLL_OVER_PANEL
      for (int p = 0; p < depth; ++p) {
        if (p + 1 == depth) { // the next fragments are in the next panels
          buffers.swap();
          publish_panels();
        }
        auto const next = load_fragments((p + 1) % depth);
        block.accumulate(fragments);
        fragments = next;
      }
    }
  }
};

} // namespace tilemul::detail::blocked
