#include <tilemul/offload/staging.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tilemul::detail::offload {
namespace {

constexpr Index item_entries = 8192; // the size of one work item
constexpr Index mirror_width = 16;   // narrow, so that a transposed item has long rows

/// A task that cuts a matrix into work items, and calls work(row, col, rows, cols) for each.
template <class Work>
PoolTask for_each_item(Index rows, Index cols, Index widest, Work const &work) {
  Index const width = std::min(cols, widest);
  Index const height = item_entries / width;
  Index const across = ceil_div(cols, width);
  return {ceil_div(rows, height) * across, [=](Index item) {
            Index const row = item / across * height;
            Index const col = item % across * width;
            work(row, col, std::min(height, rows - row), std::min(width, cols - col));
#ifdef __SSE2__
            _mm_sfence(); // non-temporal stores are ordered only by a fence
#endif
          }};
}

/// Non-temporal stores of whole cache lines save reading those lines from memory first.
template <class T>
void copy_line(T const *from, Index count, T *to, [[maybe_unused]] bool bypasses_cache) {
  Index done = 0;
#ifdef __SSE2__
  constexpr Index line = 64 / sizeof(T);
  auto const address = reinterpret_cast<std::uintptr_t>(to);
  // A complex entry may straddle the start of a cache line.
  if (bypasses_cache && count >= 8 * line && address % sizeof(T) == 0) {
    done = (line - Index(address / sizeof(T) % line)) % line;
    std::copy_n(from, done, to);
    for (; done + line <= count; done += line)
      for (int part = 0; part < 4; ++part)
        _mm_stream_si128(reinterpret_cast<__m128i *>(to + done) + part,
                         _mm_loadu_si128(reinterpret_cast<__m128i const *>(from + done) + part));
  }
#endif
  std::copy_n(from + done, count - done, to + done);
}

/// Sets `count` entries of C along a row, from (row, col) on.
template <class T>
void update_line(T const *sums, Index count, Index row, Index col, Destination<T> const &to) {
  if (count <= 0)
    return;
  T *const line = &to.c(row, col);
  Index const stride = to.c.col_stride;
  if (to.beta != T(0))
    for (Index j = 0; j < count; ++j)
      line[j * stride] = sums[j] + to.beta * line[j * stride];
  else if (stride == 1)
    copy_line(sums, count, line, to.bypasses_cache);
  else
    for (Index j = 0; j < count; ++j)
      line[j * stride] = sums[j];
}

template <class T>
void store(MatrixRef<T const> const &sums, Index row, Index col, Destination<T> const &to) {
  for (Index i = 0; i < sums.rows; ++i) {
    Index const up_to_diagonal = row + i - col + 1;
    update_line(&sums(i, 0),
                to.coverage.has_symmetry() ? std::min(sums.cols, up_to_diagonal) : sums.cols,
                row + i, col, to);
  }
}

/// Writes the transpose of `sums`, which are at most mirror_width wide, across C's diagonal.
/// They go through a buffer: their row stride is often a power of two, so reading them column
/// by column would cause conflict misses in a few cache sets.
template <class T>
void mirror(MatrixRef<T const> const &sums, Index row, Index col, Destination<T> const &to) {
  constexpr Index tallest = sizeof(T) > sizeof(double) ? 128 : 256;
  std::array<std::array<T, tallest + 16>, mirror_width> transposed;
  Index const past_diagonal = to.coverage.fill == Fill::upper ? 0 : 1; // or store() wrote it
  for (Index top = 0; top < sums.rows; top += tallest) {
    Index const height = std::min(tallest, sums.rows - top);
    for (Index i = 0; i < height; ++i) {
      __builtin_prefetch(&sums(std::min(top + i + 16, sums.rows - 1), 0));
      __builtin_prefetch(&sums(std::min(top + i + 16, sums.rows - 1), sums.cols - 1));
      for (Index j = 0; j < sums.cols; ++j)
        transposed[j][i] = to.coverage.mirrored((&sums(top + i, 0))[j]);
    }
    for (Index j = 0; j < sums.cols; ++j)
      if (Index const skip = std::max<Index>(0, col + j + past_diagonal - (row + top));
          skip < height)
        update_line(&transposed[j][skip], height - skip, col + j, row + top + skip, to);
  }
}

template <class T>
bool is_dense(MatrixRef<T> const &matrix) {
  return matrix.col_stride == 1 && matrix.row_stride == matrix.cols;
}

/// Views a contiguous matrix as one row, because the overhead of each row outweighs copying it
/// when rows are short.
template <class T>
MatrixRef<T> as_one_row(MatrixRef<T> const &dense) {
  return {dense.data, 1, dense.rows * dense.cols, dense.rows * dense.cols, 1};
}

} // namespace

template <class T>
PoolTask gather(MatrixRef<T const> from, MatrixRef<T> to) {
  if (is_dense(from) && is_dense(to)) {
    from = as_one_row(from);
    to = as_one_row(to);
  }
  return for_each_item(from.rows, from.cols, item_entries,
                       [=](Index row, Index col, Index rows, Index cols) {
                         for (Index i = row; i < row + rows; ++i)
                           if (from.col_stride == 1)
                             std::copy_n(&from(i, col), cols, &to(i, col));
                           else
                             for (Index j = col; j < col + cols; ++j)
                               to(i, j) = from(i, j);
                       });
}

template <class T>
PoolTask merge(MatrixRef<T const> sums, Index row, Index col, Destination<T> to) {
  if (MatrixRef<T> const part = to.c.block(row, col, sums.rows, sums.cols);
      !to.coverage.has_symmetry() && is_dense(sums) && is_dense(part)) {
    sums = as_one_row(sums);
    to.c = as_one_row(part);
    row = col = 0;
  }
  PoolTask direct, mirrored;
  if (to.coverage.fill != Fill::upper)
    direct = for_each_item(sums.rows, sums.cols, item_entries,
                           [=](Index i, Index j, Index rows, Index cols) {
                             store(sums.block(i, j, rows, cols), row + i, col + j, to);
                           });
  if (to.coverage.has_symmetry() && to.coverage.fill != Fill::lower)
    mirrored = for_each_item(sums.rows, sums.cols, mirror_width,
                             [=](Index i, Index j, Index rows, Index cols) {
                               if (col + j < row + i + rows)
                                 mirror(sums.block(i, j, rows, cols), row + i, col + j, to);
                             });
  return {direct.count + mirrored.count, [=](Index item) {
            item < direct.count ? direct.work(item) : mirrored.work(item - direct.count);
          }};
}

template <class T>
PoolTask scale(Destination<T> const &to) {
  return for_each_item(to.c.rows, to.c.cols, item_entries,
                       [=](Index row, Index col, Index rows, Index cols) {
                         for (Index i = row; i < row + rows; ++i)
                           for (Index j = col; j < col + cols; ++j)
                             if (to.coverage.includes(i, j))
                               to.c(i, j) = to.beta == T(0) ? T(0) : to.beta * to.c(i, j);
                       });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template PoolTask merge(MatrixRef<T const>, Index, Index, Destination<T>);                       \
  template PoolTask scale(Destination<T> const &);
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)
#undef TILEMUL_INSTANTIATE
#define TILEMUL_INSTANTIATE(T) template PoolTask gather(MatrixRef<T const>, MatrixRef<T>);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::offload
