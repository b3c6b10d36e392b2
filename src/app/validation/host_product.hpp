#pragma once

// KokkosBlas's product of matrices in host memory, on any backend.

#include <app/compute/backend.hpp>

#include <vector>

namespace tilemul::app {

/// Row-major matrices, one after another for a batch, with floats widened to double.
template <class T>
struct HostReference {
  std::vector<ReferenceOf<T>> product;
  std::vector<double> magnitude; // |A||B|; empty for integers
};

/// While it runs, it also holds widened copies of A and B. A GPU needs room for those and one
/// result. A batch needs a backend on the host.
template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, Problem<T> const &problem);

} // namespace tilemul::app
