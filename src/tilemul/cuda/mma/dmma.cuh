#pragma once

#include <tilemul/cuda/epilogue.cuh>
#include <tilemul/cuda/runtime.hpp>

namespace tilemul::detail::cuda {

/// Queues a dmma plan that skips the tiles which the predicate excludes. Paths with a guard
/// fall back on it.
template <class T>
void run_dmma_if(Predicate predicate, Problem<T> const &problem, Plan const &plan,
                 Stream const &stream);

} // namespace tilemul::detail::cuda
