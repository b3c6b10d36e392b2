#pragma once

// Kokkos kernels that visit every entry of a matrix or a batch: generate, poison, compare.

#include <app/compute/batch_ref.hpp>
#include <app/compute/expectation.hpp>
#include <app/compute/generator.hpp>
#include <tilemul/detail/spaces.hpp>

namespace tilemul::app {

/// Shares a batch's entries among work items, each of which gets part of one row. The part is
/// contiguous on the host, and strided on a GPU, so that neighbouring threads' accesses coalesce.
template <class Space>
class RowParts {
public:
  template <class T>
  explicit RowParts(BatchRef<T> const &batch)
      : matrices_(batch.count), rows_(batch.first.rows), cols_(batch.first.cols),
        parts_(detail::ceil_div(cols_, part_size)) {}

  auto policy(Space const &space) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0,
                                                                matrices_ * rows_ * parts_);
  }

  template <class Visit>
  KOKKOS_FUNCTION void for_each(Index item, Visit const &visit) const {
    Index const matrix = item / parts_ / rows_;
    Index const i = item / parts_ % rows_;
    Index const first = (item % parts_) * (on_host ? part_size : 1);
    Index const end = on_host ? detail::lesser(first + part_size, cols_) : cols_;
    for (Index j = first; j < end; j += on_host ? 1 : parts_)
      visit(matrix, i, j);
  }

private:
  static constexpr bool on_host = detail::is_host_space<Space>;
  static constexpr Index part_size = on_host ? 4096 : 16;
  Index matrices_;
  Index rows_;
  Index cols_;
  Index parts_;
};

template <class T>
struct Generated {
  Generator generator;
  KOKKOS_FUNCTION T operator()(Index matrix, Index i, Index j) const {
    return static_cast<T>(generator.of_matrix(matrix).template at<detail::OutputOf<T>>(i, j));
  }
};

template <class T>
struct Poisoned {
  Expectation<T> expected;
  KOKKOS_FUNCTION T operator()(Index matrix, Index i, Index j) const {
    return expected.poison(matrix, i, j);
  }
};

/// Sets each entry to value(matrix, i, j).
/// It visits the entries of a matrix in the order in which they lie in memory.
template <class Space, class T, class Value>
class Assign {
public:
  Assign(BatchRef<T> const &batch, Value const &value)
      : transposed_(!batch.first.is_row_major()),
        row_major_(transposed_ ? batch.transposed() : batch), parts_(row_major_), value_(value) {}

  void run(Space const &space, char const *label) const {
    Kokkos::parallel_for(label, parts_.policy(space), *this);
    space.fence();
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
    parts_.for_each(item, [&](Index matrix, Index i, Index j) {
      row_major_(matrix, i, j) = value_(matrix, transposed_ ? j : i, transposed_ ? i : j);
    });
  }

private:
  bool transposed_;
  BatchRef<T> row_major_;
  RowParts<Space> parts_;
  Value value_;
};

template <class Space, class T>
struct LargestError {
  RowParts<Space> parts;
  BatchRef<T const> c;
  Expectation<T> expected;

  KOKKOS_FUNCTION void operator()(Index item, double &largest) const {
    parts.for_each(item, [&](Index matrix, Index i, Index j) {
      if (double const error = expected.error(c(matrix, i, j), matrix, i, j); error > largest)
        largest = error;
    });
  }
};

using MaxAndPlace = Kokkos::MaxLoc<double, Index>;

template <class Space, class T>
struct LargestRatio {
  RowParts<Space> parts;
  BatchRef<T const> c;
  Expectation<T> expected;

  KOKKOS_FUNCTION void operator()(Index item, MaxAndPlace::value_type &largest) const {
    parts.for_each(item, [&](Index matrix, Index i, Index j) {
      if (double const ratio = expected.ratio(c(matrix, i, j), matrix, i, j); ratio > largest.val) {
        largest.val = ratio;
        largest.loc = (matrix * c.first.rows + i) * c.first.cols + j;
      }
    });
  }
};

template <class Space, class T>
Deviation compare_entries(Space const &space, BatchRef<T const> const &c,
                          Expectation<T> const &expected) {
  RowParts<Space> const parts(c);
  double error = 0;
  MaxAndPlace::value_type ratio;
  Kokkos::parallel_reduce("tilemul::largest_error", parts.policy(space),
                          LargestError<Space, T>{parts, c, expected}, Kokkos::Max<double>(error));
  Kokkos::parallel_reduce("tilemul::largest_ratio", parts.policy(space),
                          LargestRatio<Space, T>{parts, c, expected}, MaxAndPlace(ratio));
  space.fence();
  Index const row = ratio.loc / c.first.cols; // counted through the whole batch
  return {error, ratio.val, row % c.first.rows, ratio.loc % c.first.cols, row / c.first.rows};
}

} // namespace tilemul::app
