#pragma once

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>

namespace tilemul::detail::cpu {

/// The SIMD path on a host execution space. It takes a checked problem with work
/// to do and a row-major C, and has finished when it returns.
template <class Space, class T>
Plan tuned(Space const &space, Problem<T> const &problem);

} // namespace tilemul::detail::cpu
