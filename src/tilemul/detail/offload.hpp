#pragma once

// The entry to the compiled offload path, instantiated per execution space and scalar.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

namespace tilemul::detail::offload {

struct Trace; // offload/trace.hpp

/// Checks the call and carries it out on `space`, for matrices in host memory.
/// Returns the plan of its first kernel, once C is complete. Any thread may call it.
template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, OffloadOptions const &options,
              Trace *trace = nullptr);

} // namespace tilemul::detail::offload
