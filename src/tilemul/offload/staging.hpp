#pragma once

// The host's share of a transfer, as errands: one thread copies far slower than the
// link. Each is fastest for matrices that lie along rows.

#include <tilemul/core/problem.hpp>
#include <tilemul/offload/crew.hpp>

namespace tilemul::detail::offload {

/// Copies a matrix into one whose rows are contiguous.
template <class T>
Errand gather(MatrixRef<T const> from, MatrixRef<T> to);

/// Where finished sums go.
template <class T>
struct Destination {
  MatrixRef<T> c;
  T beta;
  Coverage coverage;
  bool bypasses_cache = false; // for a C too large to stay there
};

/// C = sums + beta·C for the block whose corner is (row, col), and for its mirror image.
template <class T>
Errand merge(MatrixRef<T const> sums, Index row, Index col, Destination<T> to);

/// C = beta·C.
template <class T>
Errand scale(Destination<T> const &to);

} // namespace tilemul::detail::offload
