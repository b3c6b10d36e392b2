#pragma once

// Products of matrices in host memory, on any backend.

#include <app/study/backend.hpp>

#include <vector>

namespace tilemul::app {

struct HostProduct {
  Plan plan;
  double upload_seconds = 0; // with the allocations; 0 on the host, where nothing is copied
  double kernel_seconds = 0;
  double download_seconds = 0;
};

/// Throws as the library does, and EnvironmentError if a GPU has too little memory.
template <class T>
HostProduct multiply_host_matrices(Backend &backend, Problem<T> const &problem,
                                   Options const &options);

/// Row-major matrices from KokkosBlas, with floats widened to double.
template <class T>
struct HostReference {
  std::vector<Wide<T>> product;
  std::vector<double> magnitude; // |A||B|; empty for integers
};

/// While it runs, it also holds widened copies of A and B.
template <class T>
HostReference<T> reference_of_host_matrices(Backend &backend, MatrixRef<T const> const &a,
                                            MatrixRef<T const> const &b);

} // namespace tilemul::app
