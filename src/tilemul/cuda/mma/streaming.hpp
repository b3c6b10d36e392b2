#pragma once

#include <tilemul/core/config.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/plan/streaming.hpp>
#include <tilemul/cuda/runtime.hpp>

#include <type_traits>

namespace tilemul::detail::cuda {

/// Whether run_streaming is compiled for the type.
template <class T>
inline constexpr bool
    has_mma_streaming = std::is_floating_point_v<T> &&from_ampere.contains(TILEMUL_CUDA_ARCH);

/// Queues a problem with a layout from mma_streaming_layout. Throws std::bad_alloc, before
/// anything is written, if it cannot get its workspace.
template <class T>
void run_streaming(Problem<T> const &problem, streaming::Layout const &layout,
                   Stream const &stream);

} // namespace tilemul::detail::cuda
