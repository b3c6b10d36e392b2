#pragma once

#include <tilemul/core/matrix_ref.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail {

/// Wraps `count` matrices that lie `stride` apart in an unmanaged View of LayoutStride. That
/// layout can describe every other and every transpose, so one compiled kernel serves them all.
template <class Space, class T>
auto view_of(MatrixRef<T> const &first, Index count, Index stride) {
  using View = Kokkos::View<T ***, Kokkos::LayoutStride, typename Space::memory_space,
                            Kokkos::MemoryUnmanaged>;
  return View(first.data, Kokkos::LayoutStride(count, stride, first.rows, first.row_stride,
                                               first.cols, first.col_stride));
}

} // namespace tilemul::detail
