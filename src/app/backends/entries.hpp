#pragma once

// Kokkos kernels that visit every entry of a matrix: generate, poison, compare.

#include <app/compute/expectation.hpp>
#include <app/compute/generator.hpp>
#include <tilemul/detail/spaces.hpp>

namespace tilemul::app {

/// Shares a matrix's entries among work items, each of which gets part of one row. The part is
/// contiguous on the host, and strided on a GPU, so that neighbouring threads' accesses coalesce.
template <class Space>
class RowParts {
public:
  RowParts(Index rows, Index cols)
      : rows_(rows), cols_(cols), parts_(detail::ceil_div(cols, part_size)) {}

  auto policy(Space const &space) const {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, rows_ * parts_);
  }

  template <class Visit>
  KOKKOS_FUNCTION void for_each(Index item, Visit const &visit) const {
    Index const i = item / parts_;
    Index const first = (item % parts_) * (on_host ? part_size : 1);
    Index const end = on_host ? detail::lesser(first + part_size, cols_) : cols_;
    for (Index j = first; j < end; j += on_host ? 1 : parts_)
      visit(i, j);
  }

private:
  static constexpr bool on_host = detail::is_host_space<Space>;
  static constexpr Index part_size = on_host ? 4096 : 16;
  Index rows_;
  Index cols_;
  Index parts_;
};

template <class T>
struct Generated {
  Generator generator;
  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return generator.at<T>(i, j); }
};

template <class T>
struct Poisoned {
  Expectation<T> expected;
  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return expected.poison(i, j); }
};

/// Sets entry (i, j) to value(i, j), in the order in which the entries lie in memory.
template <class Space, class T, class Value>
class Assign {
public:
  Assign(MatrixRef<T> const &matrix, Value const &value)
      : transposed_(!matrix.is_row_major()), row_major_(transposed_ ? matrix.transposed() : matrix),
        parts_(row_major_.rows, row_major_.cols), value_(value) {}

  void run(Space const &space, char const *label) const {
    Kokkos::parallel_for(label, parts_.policy(space), *this);
    space.fence();
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
    parts_.for_each(item, [&](Index i, Index j) {
      row_major_(i, j) = value_(transposed_ ? j : i, transposed_ ? i : j);
    });
  }

private:
  bool transposed_;
  MatrixRef<T> row_major_;
  RowParts<Space> parts_;
  Value value_;
};

template <class Space, class T>
struct LargestError {
  RowParts<Space> parts;
  MatrixRef<T const> c;
  Expectation<T> expected;

  KOKKOS_FUNCTION void operator()(Index item, double &largest) const {
    parts.for_each(item, [&](Index i, Index j) {
      if (double const error = expected.error(c(i, j), i, j); error > largest)
        largest = error;
    });
  }
};

using MaxAndPlace = Kokkos::MaxLoc<double, Index>;

template <class Space, class T>
struct LargestRatio {
  RowParts<Space> parts;
  MatrixRef<T const> c;
  Expectation<T> expected;

  KOKKOS_FUNCTION void operator()(Index item, MaxAndPlace::value_type &largest) const {
    parts.for_each(item, [&](Index i, Index j) {
      if (double const ratio = expected.ratio(c(i, j), i, j); ratio > largest.val) {
        largest.val = ratio;
        largest.loc = i * c.cols + j;
      }
    });
  }
};

template <class Space, class T>
Deviation compare_entries(Space const &space, MatrixRef<T const> const &c,
                          Expectation<T> const &expected) {
  RowParts<Space> const parts(c.rows, c.cols);
  double error = 0;
  MaxAndPlace::value_type ratio;
  Kokkos::parallel_reduce("tilemul::largest_error", parts.policy(space),
                          LargestError<Space, T>{parts, c, expected}, Kokkos::Max<double>(error));
  Kokkos::parallel_reduce("tilemul::largest_ratio", parts.policy(space),
                          LargestRatio<Space, T>{parts, c, expected}, MaxAndPlace(ratio));
  space.fence();
  return {error, ratio.val, ratio.loc / c.cols, ratio.loc % c.cols};
}

} // namespace tilemul::app
