#pragma once

// KokkosBlas's product of matrices in host memory, on any backend.

#include <app/compute/backend.hpp>

#include <vector>

namespace tilemul::app {

/// Row-major matrices, with floats widened to double.
template <class T>
struct HostReference {
  std::vector<ReferenceOf<T>> product;
  std::vector<double> magnitude; // |A||B|; empty for integers
};

/// While it runs, it also holds widened copies of A and B. A GPU needs room for those and one
/// result.
template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, MatrixRef<T const> const &a,
                                            MatrixRef<T const> const &b,
                                            detail::Conjugation conjugation = {});

} // namespace tilemul::app
