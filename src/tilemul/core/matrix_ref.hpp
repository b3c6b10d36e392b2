#pragma once

#include <tilemul/core/index.hpp>
#include <tilemul/core/macros.hpp>

namespace tilemul::detail {

/// A matrix in someone else's memory. Strides count elements and are not negative.
template <class T>
struct MatrixRef {
  T *data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0; // from (i, j) to (i + 1, j)
  Index col_stride = 0; // from (i, j) to (i, j + 1)

  TILEMUL_HOST_DEVICE T &operator()(Index i, Index j) const {
    return data[i * row_stride + j * col_stride];
  }

  TILEMUL_HOST_DEVICE bool empty() const { return rows == 0 || cols == 0; }

  /// Whether neighbours in a row lie closer together than neighbours in a column.
  TILEMUL_HOST_DEVICE bool is_row_major() const {
    if (rows == 1 || cols == 1)
      return rows == 1;
    return col_stride <= row_stride;
  }

  TILEMUL_HOST_DEVICE MatrixRef transposed() const {
    return {data, cols, rows, col_stride, row_stride};
  }

  TILEMUL_HOST_DEVICE MatrixRef block(Index i, Index j, Index block_rows, Index block_cols) const {
    return {data + i * row_stride + j * col_stride, block_rows, block_cols, row_stride, col_stride};
  }

  /// The matrix of the same shape that starts `offset` elements further on.
  TILEMUL_HOST_DEVICE MatrixRef shifted(Index offset) const {
    return {data + offset, rows, cols, row_stride, col_stride};
  }

  TILEMUL_HOST_DEVICE MatrixRef<T const> as_const() const {
    return {data, rows, cols, row_stride, col_stride};
  }
};

} // namespace tilemul::detail
