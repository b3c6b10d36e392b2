#pragma once

// KokkosBlas::gemm, the reference and the baseline, behind the library's descriptors.

#include <app/results/names.hpp>
#include <tilemul/core/problem.hpp>

#include <functional>
#include <string_view>

namespace tilemul::app {

/// Queues KokkosBlas::gemm on `space`, with Views of the given layout: one call for each matrix
/// of the batch. T is not a narrow type.
///
/// An operand that lies the other way round is passed with mode "T", and one that is conjugated
/// must lie so. Unless the layout is strided or interleaved, matrices must have no padding. All of
/// C is computed, whatever the coverage. Call set_blas_threads first (host_blas.hpp).
template <class Space, class T>
void kokkosblas_gemm(Space const &space, detail::Problem<T> const &problem, Layout layout);

inline constexpr std::string_view native_path = "native";

/// Makes a call to KokkosBlas and returns the path that it was seen to take:
/// the name of the GPU's or the host's BLAS, or native_path for Kokkos Kernels' own code.
std::string_view watch_kokkosblas(bool on_host, std::function<void()> const &call);

} // namespace tilemul::app
