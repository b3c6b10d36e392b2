#pragma once

// The copies between the caller's matrices and the pinned staging buffers. They are tasks for
// the thread pool, because one thread copies far slower than PCIe does. All are fastest for
// row-major matrices.

#include <tilemul/core/problem.hpp>
#include <tilemul/offload/thread_pool.hpp>

namespace tilemul::detail::offload {

/// Copies a matrix into one whose rows are contiguous.
template <class T>
PoolTask gather(MatrixRef<T const> from, MatrixRef<T> to);

/// The matrix C, and how downloaded sums are combined with it.
template <class T>
struct Destination {
  MatrixRef<T> c;
  T beta;
  Coverage coverage;
  bool bypasses_cache = false; // non-temporal stores, for a C too large for the cache
};

/// C = sums + beta·C for the submatrix that starts at (row, col). For a symmetric product,
/// it also sets the mirror image across the diagonal.
template <class T>
PoolTask merge(MatrixRef<T const> sums, Index row, Index col, Destination<T> to);

/// C = beta·C.
template <class T>
PoolTask scale(Destination<T> const &to);

} // namespace tilemul::detail::offload
