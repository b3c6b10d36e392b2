#pragma once

#include <tilemul/core/matrix_ref.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

/// Wraps a matrix in an unmanaged View of LayoutStride. That layout can describe every other
/// and every transpose, so one compiled kernel serves them all.
template <class Space, class T>
auto view_of(MatrixRef<T> const &matrix) {
  using View = Kokkos::View<T **, Kokkos::LayoutStride, typename Space::memory_space,
                            Kokkos::MemoryUnmanaged>;
  return View(matrix.data,
              Kokkos::LayoutStride(matrix.rows, matrix.row_stride, matrix.cols, matrix.col_stride));
}

} // namespace tilemul::detail
