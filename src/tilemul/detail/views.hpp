#pragma once

// Between the caller's Views and the descriptors that compiled code takes.

#include <tilemul/core/errors.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

#include <Kokkos_Core.hpp>

#include <complex>
#include <stdexcept>

namespace tilemul::detail {

template <class Real>
struct ScalarFor<std::complex<Real>> {
  using type = Complex<Real>;
};

template <class Real>
struct ScalarFor<Kokkos::complex<Real>> {
  using type = Complex<Real>;
};

template <class View>
using ScalarOfView = ScalarOf<typename View::non_const_value_type>;
template <class View>
using RealOfView = ValueOf<RealOf<ScalarOfView<View>>>;

template <class T, class View>
MatrixRef<T> matrix_ref(View const &view) {
  return {reinterpret_cast<T *>(view.data()), static_cast<Index>(view.extent(0)),
          static_cast<Index>(view.extent(1)), static_cast<Index>(view.stride(0)),
          static_cast<Index>(view.stride(1))};
}

/// Describes a call to gemm as a Problem, and hands it to `multiply`, which returns its Plan.
/// Labels are read only after an error, because reading one allocates.
template <class AView, class BView, class CView, class Multiply>
void call_gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
               AView const &a, BView const &b, typename CView::const_value_type &beta,
               CView const &c, Options const &options, Multiply const &multiply) try {
  using T = ScalarOfView<AView>;
  Plan const plan = multiply(gemm_problem<T>(
      mode_a, mode_b, static_cast<OutputOf<T>>(alpha), matrix_ref<T const>(a),
      matrix_ref<T const>(b), static_cast<OutputOf<T>>(beta), matrix_ref<OutputOf<T>>(c)));
  if (options.plan != nullptr)
    *options.plan = plan;
} catch (std::invalid_argument const &error) {
  rethrow_with_labels(error, a.label(), b.label(), c.label());
}

/// The same for aat, or with a Hermitian structure for aah.
template <class AView, class CView, class Multiply>
void call_aat(Structure structure, char const *mode, typename CView::const_value_type &alpha,
              AView const &a, typename CView::const_value_type &beta, CView const &c,
              Options const &options, Multiply const &multiply) try {
  using T = ScalarOfView<AView>;
  auto const problem_of = structure == Structure::hermitian ? aah_problem<T> : aat_problem<T>;
  Plan const plan = multiply(problem_of(mode, static_cast<OutputOf<T>>(alpha),
                                        matrix_ref<T const>(a), static_cast<OutputOf<T>>(beta),
                                        matrix_ref<OutputOf<T>>(c), options.fill));
  if (options.plan != nullptr)
    *options.plan = plan;
} catch (std::invalid_argument const &error) {
  rethrow_with_labels(error, a.label(), "", c.label());
}

} // namespace tilemul::detail
