#pragma once

// The kernels that use Kokkos alone. Each takes a checked problem with work to
// do and a row-major C, and queues it on `space`.

#include <tilemul/core/plan.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

namespace tilemul::detail::portable {

template <class Space, class T>
Plan naive(Space const &space, Problem<T> const &problem, Options const &options);

template <class Space, class T>
Plan tiled(Space const &space, Problem<T> const &problem, Options const &options);

template <class Space, class T>
Plan blocked(Space const &space, Problem<T> const &problem, Options const &options);

/// C = beta·C: all that is left of a product with alpha = 0 or k = 0.
template <class Space, class T>
Plan scale(Space const &space, Problem<T> const &problem);

} // namespace tilemul::detail::portable
