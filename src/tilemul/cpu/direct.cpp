#include <tilemul/cpu/blocks.hpp>
#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/lineup.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/shares.hpp>

namespace tilemul::detail::cpu {
namespace {

/// The blocks of columns with which the busiest worker is done soonest, if each
/// block has a whole number of workers.
template <class T>
Cut choose_blocks(Microkernels<T> const &kernels, Index m, Index n, Index workers) {
  // Fetching a row of A or a column of B takes as long as this many entries of C.
  constexpr Index fetch_cost = 16;
  auto const cost = [&](Cut const &blocks) {
    Index const rows = Cut::into(workers / blocks.parts(), {0, m}, kernels.tile_rows).longest();
    return (rows + fetch_cost) * (blocks.longest() + fetch_cost);
  };
  Cut best = Cut::into(1, {0, n}, kernels.lanes);
  for (Index across = 2; across <= workers; ++across)
    if (workers % across == 0)
      if (Cut const other = Cut::into(across, {0, n}, kernels.lanes); cost(other) < cost(best))
        best = other;
  return best;
}

/// Each worker has one cell of a grid over C. A long cell is cut into slices, so that others can
/// help with it; but every slice reads the shorter operand again.
template <class T>
void multiply_grid(Resources const &resources, Problem<T> const &problem, Cut const &blocks) {
  constexpr Index shortest_slice = 512;
  constexpr Index most_slices = 16;
  Machine const &machine = resources.machine;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  Index const across = blocks.parts();
  Cut const bands = Cut::into(resources.workers / across, {0, problem.m()}, kernels.tile_rows);
  Far const far = far_operands<T>(machine.caches, bands.longest(), blocks.longest(), problem.k());
  bool const is_tall = bands.longest() >= blocks.longest();
  Index const slices =
      std::clamp<Index>((is_tall ? bands : blocks).longest() / shortest_slice, 1, most_slices);

  share_out(resources.team, resources.workers, bands.parts() * across * slices, [&](Index item) {
    Index const cell = item / slices;
    Range rows = bands[cell / across];
    Range cols = blocks[cell % across];
    if (slices > 1 && is_tall)
      rows = Cut::into(slices, rows, kernels.tile_rows)[item % slices];
    else if (slices > 1)
      cols = Cut::into(slices, cols, kernels.tile_cols)[item % slices];
    multiply_block(machine, problem, rows, cols, far);
  });
}

/// A grid would cut a triangle unevenly.
template <class T>
void multiply_triangle(Resources const &resources, Problem<T> const &problem, Cut const &blocks) {
  Machine const &machine = resources.machine;
  Lineup const lineup(problem.coverage, {0, problem.m()}, blocks,
                      machine.microkernels<T>().tile_rows);
  Cut const stretches = Cut::into(resources.workers, {0, lineup.length()});
  share_out(resources.team, resources.workers, stretches.parts(), [&](Index item) {
    lineup.for_each_block(stretches[item], [&](Range rows, Range cols) {
      multiply_block(machine, problem, rows, cols,
                     far_operands<T>(machine.caches, rows.size(), cols.size(), problem.k()));
    });
  });
}

} // namespace

template <class T>
void multiply_direct(Resources const &resources, Problem<T> const &problem) {
  Machine const &machine = resources.machine;
  Index const m = problem.m();
  Index const n = problem.n();
  if (resources.workers == 1)
    return multiply_block(machine, problem, {0, m}, {0, n},
                          far_operands<T>(machine.caches, m, n, problem.k()));

  Cut const blocks = choose_blocks(machine.microkernels<T>(), m, n, resources.workers);
  if (problem.coverage.symmetric)
    multiply_triangle(resources, problem, blocks);
  else
    multiply_grid(resources, problem, blocks);
}

#define TILEMUL_INSTANTIATE(T) template void multiply_direct(Resources const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
