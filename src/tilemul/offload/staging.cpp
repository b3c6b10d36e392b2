#include <tilemul/offload/staging.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace tilemul::detail::offload {
namespace {

constexpr Index piece_entries = 8192; // what a thread takes at a time
constexpr Index mirror_edge = 64;     // a square that stays in the L1 cache while it is turned

/// Shares out work(row, col, rows, cols) for the pieces of a matrix.
template <class Work>
void for_each_piece(Device &device, Index rows, Index cols, Index widest, Work const &work) {
  Index const width = std::min(cols, widest);
  Index const height = ceil_div(piece_entries, width);
  Index const across = ceil_div(cols, width);
  device.share(ceil_div(rows, height) * across, [&](Index piece) {
    Index const row = piece / across * height;
    Index const col = piece % across * width;
    work(row, col, std::min(height, rows - row), std::min(width, cols - col));
  });
}

template <class T>
void update_line(T const *sums, Index count, T beta, T *line, Index stride) {
  if (count <= 0)
    return;
  if (beta != T(0))
    for (Index j = 0; j < count; ++j)
      line[j * stride] = sums[j] + beta * line[j * stride];
  else if (stride == 1)
    std::copy_n(sums, count, line);
  else
    for (Index j = 0; j < count; ++j)
      line[j * stride] = sums[j];
}

template <class T>
void store(MatrixRef<T const> const &sums, Index row, Index col, Destination<T> const &to) {
  for (Index i = 0; i < sums.rows; ++i) {
    Index const up_to_diagonal = row + i - col + 1;
    update_line(&sums(i, 0),
                to.coverage.symmetric ? std::min(sums.cols, up_to_diagonal) : sums.cols, to.beta,
                &to.c(row + i, col), to.c.col_stride);
  }
}

/// For sums no wider than mirror_edge. Reading them down the columns where they lie
/// would crowd a few cache sets, because their stride is often a power of two.
template <class T>
void mirror(MatrixRef<T const> const &sums, Index row, Index col, Destination<T> const &to) {
  std::array<std::array<T, mirror_edge + 4>, mirror_edge> turned;
  Index const past_diagonal = to.coverage.fill == Fill::upper ? 0 : 1; // or store() wrote it
  for (Index top = 0; top < sums.rows; top += mirror_edge) {
    Index const height = std::min(mirror_edge, sums.rows - top);
    for (Index i = 0; i < height; ++i)
      for (Index j = 0; j < sums.cols; ++j)
        turned[j][i] = sums(top + i, j);
    for (Index j = 0; j < sums.cols; ++j)
      if (Index const skip = std::max<Index>(0, col + j + past_diagonal - (row + top));
          skip < height)
        update_line(&turned[j][skip], height - skip, to.beta, &to.c(col + j, row + top + skip),
                    to.c.col_stride);
  }
}

} // namespace

template <class T>
void gather(Device &device, MatrixRef<T const> const &from, MatrixRef<T> const &to) {
  for_each_piece(device, from.rows, from.cols, piece_entries,
                 [&](Index row, Index col, Index rows, Index cols) {
                   for (Index i = row; i < row + rows; ++i)
                     if (from.col_stride == 1)
                       std::copy_n(&from(i, col), cols, &to(i, col));
                     else
                       for (Index j = col; j < col + cols; ++j)
                         to(i, j) = from(i, j);
                 });
}

template <class T>
void merge(Device &device, MatrixRef<T const> const &sums, Index row, Index col,
           Destination<T> const &to) {
  if (to.coverage.fill != Fill::upper)
    for_each_piece(device, sums.rows, sums.cols, piece_entries,
                   [&](Index i, Index j, Index rows, Index cols) {
                     store(sums.block(i, j, rows, cols), row + i, col + j, to);
                   });
  if (to.coverage.symmetric && to.coverage.fill != Fill::lower)
    for_each_piece(device, sums.rows, sums.cols, mirror_edge,
                   [&](Index i, Index j, Index rows, Index cols) {
                     if (col + j < row + i + rows)
                       mirror(sums.block(i, j, rows, cols), row + i, col + j, to);
                   });
}

template <class T>
void scale(Device &device, Destination<T> const &to) {
  for_each_piece(device, to.c.rows, to.c.cols, piece_entries,
                 [&](Index row, Index col, Index rows, Index cols) {
                   for (Index i = row; i < row + rows; ++i)
                     for (Index j = col; j < col + cols; ++j)
                       if (to.coverage.includes(i, j))
                         to.c(i, j) = to.beta == T(0) ? T(0) : to.beta * to.c(i, j);
                 });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void gather(Device &, MatrixRef<T const> const &, MatrixRef<T> const &);                \
  template void merge(Device &, MatrixRef<T const> const &, Index, Index, Destination<T> const &); \
  template void scale(Device &, Destination<T> const &);
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)
TILEMUL_INSTANTIATE(std::uint32_t)

} // namespace tilemul::detail::offload
