#pragma once

// The entry to compiled code, instantiated per execution space and scalar.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

#include <string_view>

namespace tilemul::detail {

/// Checks the call, queues it on `space`, and returns the plan that it took.
template <class Space, class T>
Plan multiply(Space const &space, Problem<T> const &problem, Options const &options);

/// Why the kernel cannot multiply T on `space`; empty if it can.
template <class Space, class T>
std::string_view obstacle(Space const &space, Kernel kernel);

} // namespace tilemul::detail
