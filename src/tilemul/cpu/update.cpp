#include <tilemul/cpu/update.hpp>

namespace tilemul::detail::cpu {
namespace {

template <class T>
void add_line(Index count, T const *sums, Index sums_stride, bool conjugates, T beta, T *c,
              Index c_stride) {
  if (beta == T(0))
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = conjugate_if(conjugates, sums[i * sums_stride]);
  else
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = conjugate_if(conjugates, sums[i * sums_stride]) + beta * c[i * c_stride];
}

/// For a C that the micro-kernels cannot write themselves: each micro-tile goes through a buffer.
template <class T>
void apply_through_buffer(Microkernels<T> const &kernels, Problem<T> const &problem,
                          RankKUpdate<T> const &update, MacrokernelArgs<T> const &whole) {
  alignas(cache_line_bytes) T sums[max_mr * max_nr_bytes / sizeof(T)];
  MacrokernelArgs<T> tile = whole;
  tile.beta = T(0);
  tile.c = sums;
  tile.c_row_stride = kernels.nr;
  Index const tile_stride = kernels.nr / kernels.lanes * update.b.panel_stride;
  for (Index i = update.rows.begin; i < update.rows.end; i += kernels.mr)
    for (Index j = update.cols.begin, across = 0; j < update.cols.end; j += kernels.nr, ++across) {
      Range const rows = intersect(update.rows, {i, i + kernels.mr});
      Range const cols = intersect(update.cols, {j, j + kernels.nr});
      if (computed_rows(problem.coverage, rows, cols).empty())
        continue;
      tile.rows = rows.size();
      tile.cols = cols.size();
      tile.a.data = update.a.data + (i - update.rows.begin) * update.a.row_stride;
      tile.b.data = update.b.data + across * tile_stride;
      kernels.macrokernel(tile);
      add_sums(problem, whole.beta, rows, cols, sums, kernels.nr);
    }
}

} // namespace

template <class T>
void apply_update(Microkernels<T> const &kernels, Problem<T> const &problem,
                  RankKUpdate<T> const &update) {
  MacrokernelArgs<T> const args{update.rows.size(),
                                update.cols.size(),
                                update.depth.size(),
                                problem.alpha,
                                update.depth.begin == 0 ? problem.beta : T(1),
                                update.a,
                                update.b,
                                &problem.c(update.rows.begin, update.cols.begin),
                                problem.c.row_stride,
                                update.prefetch,
                                problem.conjugation.a,
                                problem.conjugation.b,
                                update.streams_c};
  if (!kernels_can_write_c(problem))
    apply_through_buffer(kernels, problem, update, args);
  else if (problem.coverage.has_symmetry())
    kernels.macrokernel_triangle(args,
                                 written_diagonals(problem.coverage, update.rows, update.cols));
  else
    kernels.macrokernel(args);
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
    if (coverage.has_symmetry())
      line = intersect(cols, computes_upper(coverage) ? Range{i, cols.end} : Range{0, i + 1});
    if (!line.empty())
      add_line(line.size(), sum(i, line.begin), 1, false, beta, &c(i, line.begin), c.col_stride);
  }
  if (coverage.has_symmetry() && coverage.fill == Fill::full)
    for (Index j = cols.begin; j < cols.end; ++j)
      if (Range const line = intersect(rows, {j + 1, rows.end}); !line.empty())
        add_line(line.size(), sum(line.begin, j), sums_row_stride,
                 coverage.structure == Structure::hermitian, beta, &c(j, line.begin), c.col_stride);
}

template <class T>
void mirror_block(Microkernels<T> const &kernels, Problem<T> const &problem, Range rows,
                  Range cols) {
  constexpr Index rows_at_once = 32;
  MatrixRef<T> const &c = problem.c;
  for (Index top = rows.begin; top < rows.end; top += rows_at_once) {
    Index const bottom = std::min(top + rows_at_once, rows.end);
    // Packing transposes whole rectangles in registers, but it cannot conjugate.
    Index const packed_end = problem.coverage.structure == Structure::hermitian
                                 ? cols.begin
                                 : std::clamp(top, cols.begin, cols.end);
    if (packed_end > cols.begin)
      kernels.pack(packed_end - cols.begin, bottom - top,
                   strided(c.transposed().as_const(), cols.begin, top),
                   {&c(cols.begin, top), c.row_stride, kernels.lanes});
    for (Index i = packed_end; i < std::min(bottom, cols.end); ++i)
      for (Index j = std::max(top, i + 1); j < bottom; ++j)
        c(i, j) = problem.coverage.mirrored(c(j, i));
  }
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void apply_update(Microkernels<T> const &, Problem<T> const &, RankKUpdate<T> const &); \
  template void add_sums(Problem<T> const &, T, Range, Range, T const *, Index);                   \
  template void mirror_block(Microkernels<T> const &, Problem<T> const &, Range, Range);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::cpu
