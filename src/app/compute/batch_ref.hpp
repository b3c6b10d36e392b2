#pragma once

#include <tilemul/core/problem.hpp>

namespace tilemul::app {

using detail::Index;
using detail::MatrixRef;

/// Matrices of one shape, a fixed number of elements apart. A single matrix is a batch of one.
template <class T>
struct BatchRef {
  MatrixRef<T> first;
  Index count;
  Index stride;

  BatchRef(MatrixRef<T> const &matrix, Index matrices = 1, Index matrix_stride = 0)
      : first(matrix), count(matrices), stride(matrix_stride) {}

  TILEMUL_HOST_DEVICE T &operator()(Index matrix, Index i, Index j) const {
    return first.shifted(matrix * stride)(i, j);
  }

  BatchRef transposed() const { return {first.transposed(), count, stride}; }
  BatchRef<T const> as_const() const { return {first.as_const(), count, stride}; }
};

template <class T>
BatchRef<T const> batch_of_a(detail::Problem<T> const &problem) {
  return {problem.a, problem.batch.count, problem.batch.a_stride};
}

template <class T>
BatchRef<T const> batch_of_b(detail::Problem<T> const &problem) {
  return {problem.b, problem.batch.count, problem.batch.b_stride};
}

template <class T>
BatchRef<detail::OutputOf<T>> batch_of_c(detail::Problem<T> const &problem) {
  return {problem.c, problem.batch.count, problem.batch.c_stride};
}

/// Whether the problem is one for the batched functions, as a batch of one matrix is too.
template <class T>
bool is_batched(detail::Problem<T> const &problem) {
  return problem.batch.count != 1 || problem.batch.c_stride != 0;
}

/// Row-major matrices, one after another.
template <class T>
BatchRef<T> row_major_batch(T *data, Index count, Index rows, Index cols) {
  return {{data, rows, cols, cols, 1}, count, rows * cols};
}

/// Sets each entry of a batch in host memory to value(matrix, i, j).
template <class T, class Value>
void assign_on_host(BatchRef<T> const &to, Value const &value) {
  for (Index matrix = 0; matrix < to.count; ++matrix)
    for (Index i = 0; i < to.first.rows; ++i)
      for (Index j = 0; j < to.first.cols; ++j)
        to(matrix, i, j) = value(matrix, i, j);
}

} // namespace tilemul::app
