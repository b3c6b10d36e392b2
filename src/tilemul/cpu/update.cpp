#include <tilemul/cpu/update.hpp>

#include <tilemul/cpu/scalars.hpp>

namespace tilemul::detail::cpu {
namespace {

template <class T>
void add_line(Index count, T const *sums, Index sums_stride, T beta, T *c, Index c_stride) {
  if (beta == T(0))
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = sums[i * sums_stride];
  else
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = sums[i * sums_stride] + beta * c[i * c_stride];
}

/// For a C that the micro-kernels cannot write themselves: each tile goes through a buffer.
template <class T>
void add_entry_by_entry(Microkernels<T> const &kernels, Problem<T> const &problem,
                        Term<T> const &term, Block<T> const &whole) {
  alignas(cache_line_bytes) T sums[max_tile_rows * max_tile_row_bytes / sizeof(T)];
  Block<T> tile = whole;
  tile.beta = T(0);
  tile.c = sums;
  tile.c_row_stride = kernels.tile_cols;
  Index const tile_stride = kernels.tile_cols / kernels.lanes * term.b.sliver_stride;
  for (Index i = term.rows.begin; i < term.rows.end; i += kernels.tile_rows)
    for (Index j = term.cols.begin, across = 0; j < term.cols.end;
         j += kernels.tile_cols, ++across) {
      Range const rows = intersect(term.rows, {i, i + kernels.tile_rows});
      Range const cols = intersect(term.cols, {j, j + kernels.tile_cols});
      if (summed_rows(problem.coverage, rows, cols).empty())
        continue;
      tile.rows = rows.size();
      tile.cols = cols.size();
      tile.a.data = term.a.data + (i - term.rows.begin) * term.a.row_stride;
      tile.b.data = term.b.data + across * tile_stride;
      kernels.multiply(tile);
      add_sums(problem, whole.beta, rows, cols, sums, kernels.tile_cols);
    }
}

} // namespace

template <class T>
void add_term(Microkernels<T> const &kernels, Problem<T> const &problem, Term<T> const &term) {
  Block<T> const block{term.rows.size(),
                       term.cols.size(),
                       term.depth.size(),
                       problem.alpha,
                       term.depth.begin == 0 ? problem.beta : T(1),
                       term.a,
                       term.b,
                       &problem.c(term.rows.begin, term.cols.begin),
                       problem.c.row_stride,
                       term.lookahead,
                       term.streams_c};
  if (!takes_vectors(problem))
    add_entry_by_entry(kernels, problem, term, block);
  else if (problem.coverage.symmetric)
    kernels.multiply_triangle(block, written_diagonals(problem.coverage, term.rows, term.cols));
  else
    kernels.multiply(block);
}

template <class T>
void add_sums(Problem<T> const &problem, T beta, Range rows, Range cols, T const *sums,
              Index sums_row_stride) {
  Coverage const coverage = problem.coverage;
  MatrixRef<T> const &c = problem.c;
  auto const sum = [&](Index i, Index j) {
    return sums + (i - rows.begin) * sums_row_stride + (j - cols.begin);
  };
  for (Index i = rows.begin; i < rows.end; ++i) {
    Range line = cols;
    if (coverage.symmetric)
      line = intersect(cols, sums_upper(coverage) ? Range{i, cols.end} : Range{0, i + 1});
    if (!line.empty())
      add_line(line.size(), sum(i, line.begin), 1, beta, &c(i, line.begin), c.col_stride);
  }
  if (coverage.symmetric && coverage.fill == Fill::full)
    for (Index j = cols.begin; j < cols.end; ++j)
      if (Range const line = intersect(rows, {j + 1, rows.end}); !line.empty())
        add_line(line.size(), sum(line.begin, j), sums_row_stride, beta, &c(j, line.begin),
                 c.col_stride);
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void add_term(Microkernels<T> const &, Problem<T> const &, Term<T> const &);            \
  template void add_sums(Problem<T> const &, T, Range, Range, T const *, Index);
TILEMUL_FOR_EACH_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
