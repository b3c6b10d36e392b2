#pragma once

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/type_checks.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {

/// C = alpha·A·Aᴴ + beta·C for mode "N", or alpha·Aᴴ·A + beta·C for "C", with a real alpha and
/// beta. It is otherwise like aat, and for real matrices it is aat.
///
/// The imaginary parts of C's diagonal count as 0, and are set to 0. With beta = 0 the result is
/// exactly Hermitian.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void aah(Space const &space, char const *mode, detail::RealOfView<CView> const &alpha,
         AView const &a, detail::Beta<CView, detail::RealOfView<CView> const> beta, CView const &c,
         Options const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::with_the_space, AView, void, CView>())
    detail::call_aat(
        detail::Structure::hermitian, mode, alpha, a, detail::RealOfView<CView>(beta), c, options,
        [&](auto const &problem) { return detail::multiply(space, problem, options); });
}

/// The same on the default instance of C's execution space.
template <class AView, class CView>
void aah(char const *mode, detail::RealOfView<CView> const &alpha, AView const &a,
         detail::Beta<CView, detail::RealOfView<CView> const> beta, CView const &c,
         Options const &options = {}) {
  tilemul::aah(typename CView::execution_space{}, mode, alpha, a, beta, c, options);
}

} // namespace tilemul
