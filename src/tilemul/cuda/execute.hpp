#pragma once

// From a plan to the code of its path.

#include <tilemul/core/constants.hpp>
#include <tilemul/core/errors.hpp>
#include <tilemul/core/fallback_report.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/plan/paths.hpp>
#include <tilemul/cuda/runtime.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail::cuda {

/// Ties a row of path_table to its code. The path's file defines the specialisation for
/// TILEMUL_SCALAR, and CMake compiles that file once for each signature.
template <Path, class T>
void run(Problem<T> const &problem, Plan const &plan, Stream const &stream,
         FallbackReport *fallback_report);

/// Queues a checked problem with work to do, on the path that the plan names.
/// Throws std::bad_alloc, before C is written, if it cannot get its workspace.
///
/// A guarded path may leave tiles to another plan. The GPU writes what it did to
/// `fallback_report`, which is null or in pinned memory.
template <class T>
void execute(Problem<T> const &problem, Plan const &plan, Stream const &stream,
             FallbackReport *fallback_report = nullptr) {
  check(cudaSetDevice(stream.device), "selecting the GPU");
  with_constant<path_table.size()>(path_index(plan.path), [&](auto index) {
    constexpr PathRow entry = path_table[decltype(index)::value];
    // CMake compiles a path only for its types, and for GPUs and toolkits that have its
    // instructions.
    if constexpr (entry.serves(SignatureOf<T>::type, TILEMUL_CUDA_ARCH, TILEMUL_CUDA_VERSION))
      run<entry.path>(problem, plan, stream, fallback_report);
    else
      reject("this build has no path ", plan.path, " for ", SignatureOf<T>::name);
  });
}

} // namespace tilemul::detail::cuda
