#pragma once

#include <tilemul/core/index.hpp>
#include <tilemul/cuda/plan/units.hpp>

#include <cuda_runtime_api.h>

namespace tilemul::app {

/// Queues a kernel that only repeats one tensor-core instruction, and returns its operations.
/// Returns 0 if the GPU or the build lacks that instruction.
double launch_tensor_spin(cudaStream_t stream, int device, detail::cuda::Units units,
                          detail::Index steps);

} // namespace tilemul::app
