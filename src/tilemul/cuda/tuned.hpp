#pragma once

// Where Kokkos meets the plain CUDA kernels.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::detail::cuda {

/// Kernel::tuned or Kernel::split: plans, and queues the plan on `space`.
template <class T>
Plan tuned(Kokkos::Cuda const &space, Problem<T> const &problem, Options const &options);

bool can_split(Kokkos::Cuda const &space);

} // namespace tilemul::detail::cuda
