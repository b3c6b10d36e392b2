#pragma once

// Between the caller's Views and the descriptors that compiled code takes.

#include <tilemul/core/errors.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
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

template <>
struct ScalarFor<KokkosHalf> {
  using type = half;
};

template <>
struct ScalarFor<KokkosBfloat16> {
  using type = bfloat16;
};

template <class View>
using ScalarOfView = ScalarOf<typename View::non_const_value_type>;
template <class View>
using RealOfView = ValueOf<RealOf<ScalarOfView<View>>>;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

/// A View of rank 1 is a column. One of rank 3 gives the first matrix of its batch.
template <class T, class View>
MatrixRef<T> matrix_ref(View const &view, BatchIndex batch_index = BatchIndex::first) {
  T *const data = reinterpret_cast<T *>(view.data());
  int const row = rank_of<View> == 3 && batch_index == BatchIndex::first ? 1 : 0;
  auto const rows = static_cast<Index>(view.extent(row));
  auto const row_stride = static_cast<Index>(view.stride(row));
  if constexpr (rank_of<View> == 1)
    return {data, rows, 1, row_stride, rows * row_stride};
  else
    return {data, rows, static_cast<Index>(view.extent(row + 1)), row_stride,
            static_cast<Index>(view.stride(row + 1))};
}

/// Completes a problem with what the ranks of its Views mean.
template <class T, class AView, class BView, class CView>
void apply_ranks(Problem<T> &problem, AView const &a, BView const &b, CView const &c,
                 [[maybe_unused]] BatchIndex batch_index) {
  if constexpr (rank_of<CView> == 1) {
    if (problem.a.rows == 1)
      problem.c = problem.c.transposed();
  } else if constexpr (rank_of<CView> == 3) {
    if (batch_index != BatchIndex::first && batch_index != BatchIndex::last)
      reject("there is no batch index number ", static_cast<int>(batch_index));
    int const index = batch_index == BatchIndex::first ? 0 : 2;
    auto const stride_of = [&](char const *name, auto const &view) -> Index {
      if (rank_of<std::decay_t<decltype(view)>> != 3)
        return 0;
      if (view.extent(index) != c.extent(index))
        reject("the batch is the ", index == 0 ? "first" : "last", " index, where ", name, " has ",
               view.extent(index), " matrices and C has ", c.extent(index),
               ": set Options::batch_index, or pass a shared matrix as a View of rank 2");
      return static_cast<Index>(view.stride(index));
    };
    problem.batch = {static_cast<Index>(c.extent(index)), stride_of("A", a), stride_of("B", b),
                     stride_of("C", c)};
  }
}

/// Describes a call to gemm as a Problem, and hands it to `multiply`, which returns its Plan.
/// Labels are read only after an error, because reading one allocates.
template <class AView, class BView, class CView, class Multiply>
void call_gemm(char const *mode_a, char const *mode_b, typename CView::const_value_type &alpha,
               AView const &a, BView const &b, typename CView::const_value_type &beta,
               CView const &c, Options const &options, Multiply const &multiply) try {
  using T = ScalarOfView<AView>;
  BatchIndex const index = options.batch_index;
  Problem<T> problem =
      gemm_problem<T>(mode_a, mode_b, static_cast<OutputOf<T>>(alpha),
                      matrix_ref<T const>(a, index), matrix_ref<T const>(b, index),
                      static_cast<OutputOf<T>>(beta), matrix_ref<OutputOf<T>>(c, index));
  apply_ranks(problem, a, b, c, index);
  Plan const plan = multiply(problem);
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
  BatchIndex const index = options.batch_index;
  Problem<T> problem =
      problem_of(mode, static_cast<OutputOf<T>>(alpha), matrix_ref<T const>(a, index),
                 static_cast<OutputOf<T>>(beta), matrix_ref<OutputOf<T>>(c, index), options.fill);
  apply_ranks(problem, a, a, c, index);
  Plan const plan = multiply(problem);
  if (options.plan != nullptr)
    *options.plan = plan;
} catch (std::invalid_argument const &error) {
  rethrow_with_labels(error, a.label(), "", c.label());
}

} // namespace tilemul::detail
