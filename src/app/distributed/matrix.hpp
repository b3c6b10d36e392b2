#pragma once

#include <app/compute/norm.hpp>
#include <app/distributed/distribution.hpp>
#include <app/results/names.hpp>

#include <memory>

namespace tilemul::app::distributed {

#define TILEMUL_FOR_EACH_PBLAS_SCALAR(X)                                                           \
  X(scalars::f32) X(scalars::f64) X(scalars::cf32) X(scalars::cf64)

/// This rank's place among the others.
struct Placement {
  ProcessGrid grid;
  int rank;
  Index block;

  BlockCyclic rows(Index extent) const { return {extent, block, grid.rows, rank / grid.cols}; }
  BlockCyclic cols(Index extent) const { return {extent, block, grid.cols, rank % grid.cols}; }
};

/// This rank's blocks of a matrix, packed row by row.
template <class T>
class Matrix {
public:
  Matrix(Placement const &place, Index all_rows, Index all_cols)
      : rows(place.rows(all_rows)), cols(place.cols(all_cols)), width_(cols.count()),
        data_(new T[size()]) {}

  Index size() const { return rows.count() * width_; }
  T *data() const { return data_.get(); }
  T *local_row(Index i) const { return data() + i * width_; }

  /// Sets each entry to a function of its global row and column.
  template <class Entry>
  void assign(Entry const &entry) {
    Index const height = rows.count();
#pragma omp parallel for
    for (Index i = 0; i < height; ++i) {
      Index const row = rows.global(i);
      for (Index first = 0; first < width_; first += cols.block) {
        Index const col = cols.global(first);
        for (Index j = 0; j < std::min(cols.block, width_ - first); ++j)
          local_row(i)[first + j] = entry(row, col + j);
      }
    }
  }

  BlockCyclic const rows;
  BlockCyclic const cols;

private:
  Index width_;
  std::unique_ptr<T[]> data_;
};

/// A matrix, or its transpose, either of which may be conjugated.
template <class T>
struct Operand {
  Matrix<T> const &stored;
  bool is_transposed = false;
  bool is_conjugated = false;

  Operand transposed() const { return {stored, !is_transposed, is_conjugated}; }
  Operand adjoint() const { return {stored, !is_transposed, !is_conjugated}; }
  /// Entry (i, j) of this rank's part of the stored matrix, as it enters the product.
  ReferenceOf<T> local(Index i, Index j) const {
    return ReferenceOf<T>(conjugate_if(is_conjugated, stored.local_row(i)[j]));
  }
  Index rows() const { return (is_transposed ? stored.cols : stored.rows).extent; }
  Index cols() const { return transposed().rows(); }
};

} // namespace tilemul::app::distributed
