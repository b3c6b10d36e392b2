#pragma once

#include <tilemul/core/matrix_ref.hpp>

#include <cstdint>

namespace tilemul::detail {

/// The elements that a matrix occupies, whatever their type.
struct Footprint {
  Index first; // the address of entry (0, 0), in elements
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
};

template <class T>
Footprint footprint(MatrixRef<T> const &matrix) {
  return {static_cast<Index>(reinterpret_cast<std::uintptr_t>(matrix.data) / sizeof(T)),
          matrix.rows, matrix.cols, matrix.row_stride, matrix.col_stride};
}

/// Whether two matrices share an element. The answer is exact, so blocks of one
/// matrix that interleave in memory without touching do not overlap.
bool overlap(Footprint const &x, Footprint const &y);

/// Whether two entries of a matrix are the same element.
bool overlaps_itself(Footprint const &x);

} // namespace tilemul::detail
