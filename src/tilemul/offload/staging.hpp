#pragma once

// The host's share of a transfer. One thread copies far slower than the link, so
// all of them take part. Each function is fastest for matrices that lie along rows.

#include <tilemul/offload/device.hpp>

namespace tilemul::detail::offload {

/// Copies a matrix into one whose rows are contiguous.
template <class T>
void gather(Device &device, MatrixRef<T const> const &from, MatrixRef<T> const &to);

/// Where finished sums go.
template <class T>
struct Destination {
  MatrixRef<T> c;
  T beta;
  Coverage coverage;
};

/// C = sums + beta·C for the block whose corner is (row, col), and for its mirror image.
template <class T>
void merge(Device &device, MatrixRef<T const> const &sums, Index row, Index col,
           Destination<T> const &to);

/// C = beta·C.
template <class T>
void scale(Device &device, Destination<T> const &to);

} // namespace tilemul::detail::offload
