#pragma once

#include <app/compute/backend.hpp>

namespace tilemul::app::product {

/// Multiplies a batch in host memory on `backend`, a slice of matrices at a time. The library
/// offloads only single products.
template <class T>
Plan offload_batch(Backend &backend, Problem<T> const &problem, OffloadOptions const &options);

} // namespace tilemul::app::product
