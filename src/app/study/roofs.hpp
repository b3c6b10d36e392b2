#pragma once

// The two limits of a roofline, measured with the threads that the backend is using.

#include <app/compute/backend.hpp>

namespace tilemul::app {

/// Multiply-adds on the vector units, in GFLOP/s. Tensor cores can exceed it.
double measure_peak(Backend &backend, ScalarType type);

/// In GB/s, on arrays that no cache holds. None if there is too little memory for such arrays.
std::optional<double> measure_bandwidth(Backend &backend, int threads);

} // namespace tilemul::app
