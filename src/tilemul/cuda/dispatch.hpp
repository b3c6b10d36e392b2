#pragma once

// The one way from a Kokkos instance to the tensor-core paths.

#include <tilemul/core/fallback_report.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/plan.hpp>
#include <tilemul/thin/streaming/layout.hpp>

#include <cstddef>
#include <optional>

namespace tilemul::detail::cuda {

/// Whoever takes workspace calls this.
void release_workspace_at_finalize();

/// Plans a checked problem with work to do, and queues it on `space`. `fallback_report` is as for
/// execute. Throws std::bad_alloc, before C is written, if it cannot get its workspace.
///
/// Returns no plan, and does nothing, if no path serves this GPU and type, or if the portable
/// streaming kernel would be faster with the layout `rival`.
template <class Space, class T>
std::optional<Plan> dispatch(Space const &space, Problem<T> const &problem, Accuracy accuracy,
                             std::size_t max_workspace, FallbackReport *fallback_report,
                             std::optional<streaming::Layout> const &rival);

} // namespace tilemul::detail::cuda
