#pragma once

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/runtime.hpp>

namespace tilemul::detail::cuda {

/// Queues a checked problem with work to do, on the kernel that the plan names.
/// Throws std::bad_alloc, before anything is written, if its workspace is not to be had.
template <class T>
void execute(Problem<T> const &problem, Plan const &plan, Stream const &stream);

} // namespace tilemul::detail::cuda
