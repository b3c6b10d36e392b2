#pragma once

#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/type_checks.hpp>
#include <tilemul/detail/views.hpp>
#include <tilemul/options.hpp>

namespace tilemul {

/// C = alpha·op(A)·op(B) + beta·C, queued on `space` without a fence.
///
/// A mode is "N" for the matrix itself, "T" for its transpose, or "C" for its conjugate transpose.
/// A View of rank 1 is a column, and as C it may also be a row.
/// Throws std::invalid_argument, before anything is written, for a wrong shape, mode or option, or
/// if C overlaps an input.
template <class Space, class AView, class BView, class CView, detail::IfExecutionSpace<Space> = 0>
void gemm(Space const &space, char const *mode_a, char const *mode_b,
          typename CView::const_value_type &alpha, AView const &a, BView const &b,
          detail::Beta<CView> beta, CView const &c, Options const &options = {}) {
  if constexpr (detail::check_types<Space, detail::Residence::with_the_space, AView, BView,
                                    CView>())
    detail::call_gemm(mode_a, mode_b, alpha, a, b, beta, c, options, [&](auto const &problem) {
      return detail::multiply(space, problem, options);
    });
}

/// The same on the default instance of C's execution space.
template <class AView, class BView, class CView>
void gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
          AView const &a, BView const &b, detail::Beta<CView> beta, CView const &c,
          Options const &options = {}) {
  tilemul::gemm(typename CView::execution_space{}, mode_a, mode_b, alpha, a, b, beta, c, options);
}

} // namespace tilemul
