#pragma once

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/type_checks.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {

/// gemm for matrices in host memory, multiplied on `space` tile by tile, so they
/// may be larger than its memory.
///
/// The call waits for what is queued on `space`, and returns when C is complete.
/// Throws as gemm does, and also if OffloadOptions::device_memory is too small.
template <class Space, class AView, class BView, class CView, detail::IfExecutionSpace<Space> = 0>
void offload_gemm(Space const &space, char const *mode_a, char const *mode_b,
                  typename CView::const_value_type &alpha, AView const &a, BView const &b,
                  detail::Beta<CView> beta, CView const &c, OffloadOptions const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::on_the_host, AView, BView, CView>())
    detail::call_gemm(mode_a, mode_b, alpha, a, b, beta, c, options, [&](auto const &problem) {
      return detail::offload::multiply(space, problem, options);
    });
}

/// The same on Kokkos's default execution space.
template <class AView, class BView, class CView>
void offload_gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
                  AView const &a, BView const &b, detail::Beta<CView> beta, CView const &c,
                  OffloadOptions const &options = {}) {
  tilemul::offload_gemm(Kokkos::DefaultExecutionSpace{}, mode_a, mode_b, alpha, a, b, beta, c,
                        options);
}

/// aat for matrices in host memory, in the manner of offload_gemm.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void offload_aat(Space const &space, char const *mode, typename CView::const_value_type &alpha,
                 AView const &a, detail::Beta<CView> beta, CView const &c,
                 OffloadOptions const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::on_the_host, AView, void, CView>())
    detail::call_aat(
        detail::Structure::symmetric, mode, alpha, a, beta, c, options,
        [&](auto const &problem) { return detail::offload::multiply(space, problem, options); });
}

/// The same on Kokkos's default execution space.
template <class AView, class CView>
void offload_aat(char const *mode, typename CView::const_value_type &alpha, AView const &a,
                 detail::Beta<CView> beta, CView const &c, OffloadOptions const &options = {}) {
  tilemul::offload_aat(Kokkos::DefaultExecutionSpace{}, mode, alpha, a, beta, c, options);
}

/// aah for matrices in host memory, in the manner of offload_gemm.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void offload_aah(Space const &space, char const *mode, detail::RealOfView<CView> const &alpha,
                 AView const &a, detail::Beta<CView, detail::RealOfView<CView> const> beta,
                 CView const &c, OffloadOptions const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::on_the_host, AView, void, CView>())
    detail::call_aat(
        detail::Structure::hermitian, mode, alpha, a, detail::RealOfView<CView>(beta), c, options,
        [&](auto const &problem) { return detail::offload::multiply(space, problem, options); });
}

/// The same on Kokkos's default execution space.
template <class AView, class CView>
void offload_aah(char const *mode, detail::RealOfView<CView> const &alpha, AView const &a,
                 detail::Beta<CView, detail::RealOfView<CView> const> beta, CView const &c,
                 OffloadOptions const &options = {}) {
  tilemul::offload_aah(Kokkos::DefaultExecutionSpace{}, mode, alpha, a, beta, c, options);
}

} // namespace tilemul
