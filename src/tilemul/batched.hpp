#pragma once

// Many products of one shape, in one launch.

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/type_checks.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {

/// gemm for each matrix C(b, :, :) of a View of rank 3.
///
/// A and B have rank 3, or rank 2 for one matrix that the whole batch shares.
/// Options::batch_index says which index counts the matrices. Throws as gemm does, and also if
/// the counts differ.
template <class Space, class AView, class BView, class CView, detail::IfExecutionSpace<Space> = 0>
void batched_gemm(Space const &space, char const *mode_a, char const *mode_b,
                  typename CView::const_value_type &alpha, AView const &a, BView const &b,
                  detail::Beta<CView> beta, CView const &c, Options const &options = {}) {
  if constexpr (detail::check_batch_types<Space, AView, BView, CView>())
    detail::call_gemm(mode_a, mode_b, alpha, a, b, beta, c, options, [&](auto const &problem) {
      return detail::multiply(space, problem, options);
    });
}

/// The same on the default instance of C's execution space.
template <class AView, class BView, class CView>
void batched_gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
                  AView const &a, BView const &b, detail::Beta<CView> beta, CView const &c,
                  Options const &options = {}) {
  tilemul::batched_gemm(typename CView::execution_space{}, mode_a, mode_b, alpha, a, b, beta, c,
                        options);
}

/// aat for each matrix of a batch, in the manner of batched_gemm.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void batched_aat(Space const &space, char const *mode, typename CView::const_value_type &alpha,
                 AView const &a, detail::Beta<CView> beta, CView const &c,
                 Options const &options = {}) {
  if constexpr (detail::check_batch_types<Space, AView, void, CView>())
    detail::call_aat(
        detail::Structure::symmetric, mode, alpha, a, beta, c, options,
        [&](auto const &problem) { return detail::multiply(space, problem, options); });
}

/// The same on the default instance of C's execution space.
template <class AView, class CView>
void batched_aat(char const *mode, typename CView::const_value_type &alpha, AView const &a,
                 detail::Beta<CView> beta, CView const &c, Options const &options = {}) {
  tilemul::batched_aat(typename CView::execution_space{}, mode, alpha, a, beta, c, options);
}

/// aah for each matrix of a batch, in the manner of batched_gemm.
template <class Space, class AView, class CView, detail::IfExecutionSpace<Space> = 0>
void batched_aah(Space const &space, char const *mode, detail::RealOfView<CView> const &alpha,
                 AView const &a, detail::Beta<CView, detail::RealOfView<CView> const> beta,
                 CView const &c, Options const &options = {}) {
  if constexpr (detail::check_batch_types<Space, AView, void, CView>())
    detail::call_aat(
        detail::Structure::hermitian, mode, alpha, a, detail::RealOfView<CView>(beta), c, options,
        [&](auto const &problem) { return detail::multiply(space, problem, options); });
}

/// The same on the default instance of C's execution space.
template <class AView, class CView>
void batched_aah(char const *mode, detail::RealOfView<CView> const &alpha, AView const &a,
                 detail::Beta<CView, detail::RealOfView<CView> const> beta, CView const &c,
                 Options const &options = {}) {
  tilemul::batched_aah(typename CView::execution_space{}, mode, alpha, a, beta, c, options);
}

} // namespace tilemul
