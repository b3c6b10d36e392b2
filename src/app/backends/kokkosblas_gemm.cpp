// KokkosBlas compiles nine kernels for each layout, which is slow. CMake therefore compiles this
// file once for each type of C, and nothing else belongs in it.

#include <app/backends/kokkosblas.hpp>
#include <tilemul/detail/kokkos_compat.hpp>

#include <KokkosBlas3_gemm.hpp>

#include <stdexcept>

namespace tilemul::app {
namespace {

using detail::MatrixRef;

template <class T>
using KokkosScalar =
    std::conditional_t<detail::is_complex<T>, Kokkos::complex<detail::RealOf<T>>, T>;

template <class T>
KokkosScalar<T> kokkos_scalar(T x) {
  if constexpr (detail::is_complex<T>)
    return {x.re, x.im};
  else
    return x;
}

template <class ArrayLayout, class T>
bool lies_in(MatrixRef<T> const &x) {
  if (std::is_same_v<ArrayLayout, Kokkos::LayoutRight>)
    return x.col_stride == 1 && x.row_stride == x.cols;
  if (std::is_same_v<ArrayLayout, Kokkos::LayoutLeft>)
    return x.row_stride == 1 && x.col_stride == x.rows;
  return x.col_stride <= x.row_stride;
}

template <class Space, class ArrayLayout, class T>
auto view_of(MatrixRef<T> const &x) {
  using Value = KokkosScalar<std::remove_const_t<T>>;
  using Element = std::conditional_t<std::is_const_v<T>, Value const, Value>;
  auto *const data = reinterpret_cast<Element *>(x.data);
  // The vendor paths exist for exactly this Device.
  using View =
      Kokkos::View<Element **, ArrayLayout, Kokkos::Device<Space, typename Space::memory_space>,
                   Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  if (!lies_in<ArrayLayout>(x))
    throw std::logic_error("a matrix for KokkosBlas does not have the layout that was named");
  if constexpr (std::is_same_v<ArrayLayout, Kokkos::LayoutStride>)
    return View(data, Kokkos::LayoutStride(x.rows, x.row_stride, x.cols, x.col_stride));
  else
    return View(data, x.rows, x.cols);
}

// The first overload wins where KokkosBlas takes an execution space.
template <class Space, class... Arguments>
auto gemm_on(int /*preferred*/, Space const &space, Arguments const &...arguments)
    -> decltype(KokkosBlas::gemm(space, arguments...)) {
  KokkosBlas::gemm(space, arguments...);
}

template <class Space, class... Arguments>
void gemm_on(long /*fallback*/, Space const & /*space*/, Arguments const &...arguments) {
  KokkosBlas::gemm(arguments...);
}

template <class LayoutAC, class LayoutB, class Space, class T>
void gemm_of_one(Space const &space, detail::Problem<T> const &problem) {
  char const *const mode_a = problem.conjugation.a ? "C" : lies_in<LayoutAC>(problem.a) ? "N" : "T";
  char const *const mode_b = problem.conjugation.b ? "C" : lies_in<LayoutB>(problem.b) ? "N" : "T";
  auto const a = view_of<Space, LayoutAC>(*mode_a == 'N' ? problem.a : problem.a.transposed());
  auto const b = view_of<Space, LayoutB>(*mode_b == 'N' ? problem.b : problem.b.transposed());
  gemm_on(0, space, mode_a, mode_b, kokkos_scalar(problem.alpha), a, b, kokkos_scalar(problem.beta),
          view_of<Space, LayoutAC>(problem.c));
}

template <class LayoutAC, class LayoutB, class Space, class T>
void gemm_in(Space const &space, detail::Problem<T> const &problem) {
  for (detail::Index matrix = 0; matrix < problem.batch.count; ++matrix)
    gemm_of_one<LayoutAC, LayoutB>(space, problem[matrix]);
}

} // namespace

template <class Space, class T>
void kokkosblas_gemm(Space const &space, detail::Problem<T> const &problem, Layout layout) {
  switch (layout) {
  case Layout::row: return gemm_in<Kokkos::LayoutRight, Kokkos::LayoutRight>(space, problem);
  case Layout::col: return gemm_in<Kokkos::LayoutLeft, Kokkos::LayoutLeft>(space, problem);
  case Layout::mixed: return gemm_in<Kokkos::LayoutRight, Kokkos::LayoutLeft>(space, problem);
  case Layout::strided: return gemm_in<Kokkos::LayoutStride, Kokkos::LayoutStride>(space, problem);
  case Layout::interleaved: // its matrices lie by columns, and strided ones by rows
    return gemm_in<Kokkos::LayoutStride, Kokkos::LayoutStride>(space, problem.transposed());
  }
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template void kokkosblas_gemm(Space const &, detail::Problem<T> const &, Layout);
TILEMUL_FOR_EACH_BUILT_SPACE(TILEMUL_INSTANTIATE, TILEMUL_SCALAR)

} // namespace tilemul::app
