#pragma once

// The one way from a Kokkos instance to the tensor-core paths.

#include <tilemul/core/kernels.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>

#include <cstddef>
#include <optional>

namespace tilemul::detail::cuda {

/// Plans a checked problem with work to do, and queues it on `space`. Returns no plan, and
/// does nothing, if no path serves this GPU and type. `fallback_report` is as for execute.
template <class Space, class T>
std::optional<Plan> dispatch(Space const &space, Problem<T> const &problem, Accuracy accuracy,
                             std::size_t max_workspace, Plan *fallback_report);

} // namespace tilemul::detail::cuda
