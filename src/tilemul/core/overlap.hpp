#pragma once

#include <tilemul/core/matrix_ref.hpp>

#include <cstdint>

namespace tilemul::detail {

/// The memory that a batch of matrices occupies. Addresses and strides are in bytes, so that
/// matrices of different scalar types can be compared.
struct Footprint {
  Index first; // the address of entry (0, 0)
  Index entry_bytes;
  Index rows;
  Index cols;
  Index row_stride;
  Index col_stride;
  Index matrices = 1;
  Index matrix_stride = 0;
};

template <class T>
Footprint footprint(MatrixRef<T> const &matrix, Index matrices, Index matrix_stride) {
  constexpr Index bytes = sizeof(T);
  return {static_cast<Index>(reinterpret_cast<std::uintptr_t>(matrix.data)),
          bytes,
          matrix.rows,
          matrix.cols,
          matrix.row_stride * bytes,
          matrix.col_stride * bytes,
          matrices,
          matrix_stride * bytes};
}

/// Whether two footprints share a byte. The answer is exact, so blocks of one
/// matrix that interleave in memory without touching do not overlap.
bool overlap(Footprint const &x, Footprint const &y);

/// Whether two entries have the same address.
bool overlaps_itself(Footprint const &x);

} // namespace tilemul::detail
