#pragma once

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/type_checks.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {

/// C = alpha·A·Aᵀ + beta·C for mode "N", or alpha·Aᵀ·A + beta·C for "T", queued
/// on `space` without a fence. It never conjugates; aah does.
///
/// Options::fill restricts the call to one triangle of C. With beta = 0 the
/// result is symmetric bit for bit. Throws as gemm does.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void aat(Space const &space, char const *mode, typename CView::const_value_type &alpha,
         AView const &a, detail::Beta<CView> beta, CView const &c, Options const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::with_the_space, AView, void, CView>())
    detail::call_aat(
        detail::Structure::symmetric, mode, alpha, a, beta, c, options,
        [&](auto const &problem) { return detail::multiply(space, problem, options); });
}

/// The same on the default instance of C's execution space.
template <class AView, class CView>
void aat(char const *mode, typename CView::const_value_type &alpha, AView const &a,
         detail::Beta<CView> beta, CView const &c, Options const &options = {}) {
  tilemul::aat(typename CView::execution_space{}, mode, alpha, a, beta, c, options);
}

} // namespace tilemul
