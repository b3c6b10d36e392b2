#pragma once

// The entries to compiled code, which dispatch/instantiate.cpp defines for each execution
// space and signature.

#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail {

/// Checks the call, queues it on `space`, and returns the plan that it took.
template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, Options const &options);

namespace offload {

struct Trace; // offload/trace.hpp

/// Checks the call and carries it out on `space`, for matrices in host memory.
/// Once C is complete, returns the plan of its first kernel, or of the last one that had a guard.
/// Any thread may call it.
template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, OffloadOptions const &options,
              Trace *trace = nullptr);

} // namespace offload
} // namespace tilemul::detail
