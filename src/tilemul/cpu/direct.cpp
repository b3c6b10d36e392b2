#include <tilemul/cpu/drivers.hpp>
#include <tilemul/cpu/scalars.hpp>
#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

/// A worker's copy of a piece of B lives on its stack: 48 KiB at most.
constexpr Index max_depth = 256;
constexpr Index piece_bytes = max_depth * max_tile_row_bytes;

/// A copy of B pays if its rows lie far apart and many strips of A meet them.
template <class T>
bool reads_b_in_place(Machine const &machine, MatrixRef<T const> const &b, Index rows) {
  Index const span = b.rows * b.row_stride * Index{sizeof(T)};
  return b.col_stride == 1 &&
         (span <= 3 * machine.caches.l1 || rows <= machine.microkernels<T>().tile_rows);
}

/// Kept out of line, so that products that copy nothing have a small stack frame.
template <class T>
__attribute__((noinline)) void add_term_from_copy(Microkernels<T> const &kernels,
                                                  Problem<T> const &problem, Term<T> term) {
  alignas(cache_line_bytes) T piece[piece_bytes / sizeof(T)];
  Index const sliver_stride = term.depth.size() * kernels.lanes;
  kernels.copy(term.depth.size(), term.cols.size(),
               strided(problem.b, term.depth.begin, term.cols.begin),
               {piece, kernels.lanes, sliver_stride});
  term.b = {piece, kernels.lanes, sliver_stride};
  add_term(kernels, problem, term);
}

/// A piece of B stays in L1 while a band of A passes it from L2.
template <class T>
void multiply_block(Machine const &machine, Problem<T> const &problem, Range rows, Range cols) {
  Microkernels<T> const &kernels = machine.microkernels<T>();
  bool const in_place = reads_b_in_place(machine, problem.b, rows.size());
  Cut const depths = Cut::within(max_depth, {0, problem.k()}, kernels.lanes);
  Index const line_bytes = depths.longest() * Index{sizeof(T)};
  Index const l1_cols = std::min(machine.caches.l1 * 3 / 4, piece_bytes) / line_bytes;
  Cut const pieces =
      Cut::within(std::max(l1_cols & -kernels.lanes, kernels.tile_cols), cols, kernels.lanes);
  Cut const bands = Cut::within(machine.caches.l2 / 2 / line_bytes, rows, kernels.tile_rows);

  for (Index band = 0; band < bands.parts(); ++band)
    for (Index step = 0; step < depths.parts(); ++step)
      for (Index piece = 0; piece < pieces.parts(); ++piece) {
        Range const its_cols = pieces[piece];
        Range const its_rows = summed_rows(problem.coverage, bands[band], its_cols);
        Range const depth = depths[step];
        if (its_rows.empty())
          continue;
        Term<T> const term{
            its_rows,
            its_cols,
            depth,
            strided(problem.a, its_rows.begin, depth.begin),
            {&problem.b(depth.begin, its_cols.begin), problem.b.row_stride, kernels.lanes}};
        if (in_place)
          add_term(kernels, problem, term);
        else
          add_term_from_copy(kernels, problem, term);
      }
}

struct Grid {
  Cut rows;
  Cut cols;
};

/// The grid of at most `blocks` whose largest block takes the least time.
template <class T>
Grid choose_grid(Microkernels<T> const &kernels, Index m, Index n, Index blocks) {
  auto const grid = [&](Index down) {
    return Grid{Cut::into(down, {0, m}, kernels.tile_rows),
                Cut::into(blocks / down, {0, n}, kernels.lanes)};
  };
  // Fetching a row of A or a column of B takes as long as this many entries of C.
  constexpr Index fetch_cost = 16;
  auto const cost = [&](Grid const &x) {
    return (x.rows.longest() + fetch_cost) * (x.cols.longest() + fetch_cost);
  };
  Grid best = grid(blocks);
  for (Index across = 2; across <= blocks; ++across)
    if (Grid const other = grid(blocks / across); cost(other) < cost(best))
      best = other;
  return best;
}

} // namespace

template <class T>
void multiply_direct(Resources const &resources, Problem<T> const &problem) {
  Machine const &machine = resources.machine;
  if (resources.workers == 1)
    return multiply_block(machine, problem, {0, problem.m()}, {0, problem.n()});

  // The blocks of a triangle differ in size, so it takes more to even out the load.
  Index const blocks = resources.workers * (problem.coverage.symmetric ? 4 : 1);
  Grid const grid = choose_grid(machine.microkernels<T>(), problem.m(), problem.n(), blocks);
  Index const across = grid.cols.parts();
  share_out(resources.team, resources.workers, grid.rows.parts() * across, [&](Index block) {
    multiply_block(machine, problem, grid.rows[block / across], grid.cols[block % across]);
  });
}

#define TILEMUL_INSTANTIATE(T) template void multiply_direct(Resources const &, Problem<T> const &);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
