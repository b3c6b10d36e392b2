#include <tilemul/cpu/blocks.hpp>
#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/lineup.hpp>
#include <tilemul/cpu/scalars.hpp>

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

} // namespace

template <class T>
void multiply_direct(Resources const &resources, Problem<T> const &problem) {
  Machine const &machine = resources.machine;
  Microkernels<T> const &kernels = machine.microkernels<T>();
  auto const multiply_block =
      suits_dots(kernels, problem) ? multiply_by_dots<T> : multiply_by_pieces<T>;
  Range const all_rows{0, problem.m()};
  if (resources.workers == 1)
    return multiply_block(machine, problem, all_rows, {0, problem.n()});

  Cut const blocks = choose_blocks(kernels, problem.m(), problem.n(), resources.workers);
  if (!problem.coverage.symmetric) {
    Cut const bands = Cut::into(resources.workers / blocks.parts(), all_rows, kernels.tile_rows);
    Index const across = blocks.parts();
    return share_out(resources.team, resources.workers, bands.parts() * across, [&](Index item) {
      multiply_block(machine, problem, bands[item / across], blocks[item % across]);
    });
  }
  // A grid would cut a triangle unevenly.
  Lineup const lineup(problem.coverage, all_rows, blocks, kernels.tile_rows);
  Cut const stretches = Cut::into(resources.workers, {0, lineup.length()});
  share_out(resources.team, resources.workers, stretches.parts(), [&](Index item) {
    lineup.for_each_block(stretches[item], [&](Range rows, Range cols) {
      multiply_block(machine, problem, rows, cols);
    });
  });
}

#define TILEMUL_INSTANTIATE(T) template void multiply_direct(Resources const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
