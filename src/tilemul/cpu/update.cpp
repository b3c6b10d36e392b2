#include <tilemul/cpu/update.hpp>

#include <tilemul/cpu/scalars.hpp>

namespace tilemul::detail::cpu {
namespace {

/// Whether micro-kernels can write C themselves, away from the diagonal.
template <class T>
bool takes_vectors(Problem<T> const &problem) {
  bool const mirrored = problem.coverage.symmetric && problem.coverage.fill == Fill::full;
  return problem.c.col_stride == 1 && !mirrored;
}

template <class T>
class TermWriter {
public:
  TermWriter(Microkernels<T> const &kernels, Problem<T> const &problem, Term<T> const &term)
      : kernels_(kernels), problem_(problem), term_(term),
        beta_(term.depth.begin == 0 ? problem.beta : T(1)) {}

  void write(Range rows, Range cols) const {
    if (rows.empty() || cols.empty())
      return;
    if (takes_vectors(problem_))
      multiply(rows, cols, beta_, &problem_.c(rows.begin, cols.begin), problem_.c.row_stride);
    else
      write_entry_by_entry(rows, cols);
  }

  void write_entry_by_entry(Range rows, Range cols) const {
    alignas(cache_line_bytes) T sums[max_tile_rows * max_tile_row_bytes / sizeof(T)];
    for (Index i = rows.begin; i < rows.end; i += kernels_.tile_rows)
      for (Index j = cols.begin; j < cols.end; j += kernels_.tile_cols) {
        Range const tile_rows = intersect(rows, {i, i + kernels_.tile_rows});
        Range const tile_cols = intersect(cols, {j, j + kernels_.tile_cols});
        multiply(tile_rows, tile_cols, T(0), sums, kernels_.tile_cols);
        add_sums(problem_, beta_, tile_rows, tile_cols, sums, kernels_.tile_cols);
      }
  }

private:
  void multiply(Range rows, Range cols, T beta, T *c, Index c_row_stride) const {
    Strided<T const> a = term_.a;
    Slivers<T const> b = term_.b;
    a.data += (rows.begin - term_.rows.begin) * a.row_stride;
    if (cols.begin != term_.cols.begin)
      b.data += (cols.begin - term_.cols.begin) / kernels_.lanes * b.sliver_stride;
    kernels_.multiply({rows.size(), cols.size(), term_.depth.size(), problem_.alpha, beta, a, b, c,
                       c_row_stride, term_.next_a});
  }

  Microkernels<T> const &kernels_;
  Problem<T> const &problem_;
  Term<T> const &term_;
  T beta_;
};

template <class T>
void add_line(Index count, T const *sums, Index sums_stride, T beta, T *c, Index c_stride) {
  if (beta == T(0))
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = sums[i * sums_stride];
  else
    for (Index i = 0; i < count; ++i)
      c[i * c_stride] = sums[i * sums_stride] + beta * c[i * c_stride];
}

} // namespace

template <class T>
void add_term(Microkernels<T> const &kernels, Problem<T> const &problem, Term<T> const &term) {
  TermWriter<T> const writer(kernels, problem, term);
  if (!problem.coverage.symmetric)
    return writer.write(term.rows, term.cols);

  // Within a strip of rows, the diagonal crosses one sliver of columns.
  for (Index i = term.rows.begin; i < term.rows.end; i += kernels.tile_rows) {
    Range const strip = intersect(term.rows, {i, i + kernels.tile_rows});
    Index const first = i & -kernels.lanes;
    Range const diagonal{first, first + kernels.lanes};
    Range const beside =
        sums_upper(problem.coverage) ? Range{diagonal.end, problem.n()} : Range{0, diagonal.begin};
    writer.write(strip, intersect(term.cols, beside));
    writer.write_entry_by_entry(strip, intersect(term.cols, diagonal));
  }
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
