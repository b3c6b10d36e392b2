#pragma once

#include <tilemul/cuda/plan/geometry.hpp>

namespace tilemul::detail::cuda {

/// Two neighbours that move with as few instructions as the GPU allows.
template <class T>
struct alignas(lesser<std::size_t>(2 * sizeof(T), wide_copy_bytes)) Pair {
  T first;
  T second;
};

} // namespace tilemul::detail::cuda
