#pragma once

#include <tilemul/detail/offload.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {
namespace detail {

template <class View>
constexpr bool is_off_host() {
  if constexpr (Kokkos::is_view<View>::value)
    return !can_access<Kokkos::DefaultHostExecutionSpace, View>;
  else
    return false;
}

template <class Space, class... Views>
constexpr bool check_offload_types() {
  constexpr bool compiled = is_compiled_space<Space>;
  constexpr bool on_host = !(is_off_host<Views>() || ...);
  static_assert(compiled, "tilemul: the execution space must be Serial, OpenMP or Cuda");
  static_assert(on_host, "tilemul: every matrix to offload must be in host memory");
  if constexpr (compiled && on_host)
    return check_types<Kokkos::DefaultHostExecutionSpace, Views...>();
  return false;
}

} // namespace detail

/// gemm for matrices in host memory, multiplied on `space` tile by tile, so they
/// may be larger than its memory.
///
/// The call waits for what is queued on `space`, and returns when C is complete.
/// Throws as gemm does, and also if OffloadOptions::device_memory is too small.
template <class Space, class AView, class BView, class CView, detail::IfExecutionSpace<Space> = 0>
void offload_gemm(Space const &space, char const *mode_a, char const *mode_b,
                  typename CView::const_value_type &alpha, AView const &a, BView const &b,
                  typename CView::const_value_type &beta, CView const &c,
                  OffloadOptions const &options = {}) {
  if constexpr (detail::check_offload_types<Space, CView, AView, BView>())
    detail::offload::multiply(space,
                              detail::gemm_problem(mode_a, mode_b, detail::to_scalar(alpha),
                                                   detail::input(a), detail::input(b),
                                                   detail::to_scalar(beta), detail::output(c)),
                              options);
}

/// The same on Kokkos's default execution space.
template <class AView, class BView, class CView>
void offload_gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
                  AView const &a, BView const &b, typename CView::const_value_type &beta,
                  CView const &c, OffloadOptions const &options = {}) {
  tilemul::offload_gemm(Kokkos::DefaultExecutionSpace{}, mode_a, mode_b, alpha, a, b, beta, c,
                        options);
}

/// aat for matrices in host memory, in the manner of offload_gemm.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void offload_aat(Space const &space, char const *mode, typename CView::const_value_type &alpha,
                 AView const &a, typename CView::const_value_type &beta, CView const &c,
                 OffloadOptions const &options = {}) {
  if constexpr (detail::check_offload_types<Space, CView, AView>())
    detail::offload::multiply(space,
                              detail::aat_problem(mode, detail::to_scalar(alpha), detail::input(a),
                                                  detail::to_scalar(beta), detail::output(c),
                                                  options.fill),
                              options);
}

/// The same on Kokkos's default execution space.
template <class AView, class CView>
void offload_aat(char const *mode, typename CView::const_value_type &alpha, AView const &a,
                 typename CView::const_value_type &beta, CView const &c,
                 OffloadOptions const &options = {}) {
  tilemul::offload_aat(Kokkos::DefaultExecutionSpace{}, mode, alpha, a, beta, c, options);
}

} // namespace tilemul
