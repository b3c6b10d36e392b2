#pragma once

// The checks of a call's types. Callers branch on the result, so that a mistake gives one
// sentence, which names the argument and the fix, and no further errors.

#include <tilemul/core/signatures.hpp>
#include <tilemul/detail/spaces.hpp>
#include <tilemul/detail/views.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace tilemul::detail {

template <class Space>
using IfExecutionSpace = std::enable_if_t<Kokkos::is_execution_space<Space>::value, int>;

/// Where a call needs its matrices to be.
enum class Residence { with_the_space, on_the_host };

/// The ranks that a View may have.
enum class Ranks { vector_or_matrix, matrix_or_batch, batch };

enum class Mistake {
  none,
  dual_view,
  not_a_view,
  not_a_matrix,
  not_a_factor_of_a_batch,
  not_a_batch,
  inaccessible,
  not_on_the_host
};

template <class Type, class = void>
inline constexpr bool is_dual_view = false;
template <class Type>
inline constexpr bool is_dual_view<Type, std::void_t<typename Type::t_dev, typename Type::t_host>> =
    true;

template <class Space, class View>
inline constexpr bool can_access =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

template <class Space, Residence Where, Ranks Allowed, class View>
constexpr Mistake mistake_in() {
  if constexpr (is_dual_view<View>)
    return Mistake::dual_view;
  else if constexpr (!Kokkos::is_view<View>::value)
    return Mistake::not_a_view;
  else if constexpr (Allowed == Ranks::vector_or_matrix && rank_of<View> != 1 && rank_of<View> != 2)
    return Mistake::not_a_matrix;
  else if constexpr (Allowed == Ranks::matrix_or_batch && rank_of<View> != 2 && rank_of<View> != 3)
    return Mistake::not_a_factor_of_a_batch;
  else if constexpr (Allowed == Ranks::batch && rank_of<View> != 3)
    return Mistake::not_a_batch;
  else if constexpr (Where == Residence::with_the_space)
    return can_access<Space, View> ? Mistake::none : Mistake::inaccessible;
  else
    return can_access<Kokkos::DefaultHostExecutionSpace, View> ? Mistake::none
                                                               : Mistake::not_on_the_host;
}

// A macro, because the message of a static_assert must be a literal.
#define TILEMUL_CHECK_MATRIX(name, mistake)                                                        \
  static_assert((mistake) != Mistake::dual_view, "tilemul: " name " is a DualView: pass " name     \
                                                 ".view_device() or " name ".view_host()");        \
  static_assert((mistake) != Mistake::not_a_view,                                                  \
                "tilemul: " name " is not a Kokkos::View: wrap its data in an unmanaged View");    \
  static_assert((mistake) != Mistake::not_a_matrix,                                                \
                "tilemul: " name " must have rank 1 or 2: select a matrix with Kokkos::subview, "  \
                "or call batched_gemm or batched_aat on rank 3");                                  \
  static_assert((mistake) != Mistake::not_a_factor_of_a_batch,                                     \
                "tilemul: " name " must have rank 3, or rank 2 if the whole batch shares it");     \
  static_assert((mistake) != Mistake::not_a_batch,                                                 \
                "tilemul: " name " must have rank 3: call gemm or aat for a single matrix");       \
  static_assert((mistake) != Mistake::inaccessible,                                                \
                "tilemul: " name " is in memory that the execution space cannot access: copy it "  \
                "there, or call offload_gemm or offload_aat on host Views");                       \
  static_assert((mistake) != Mistake::not_on_the_host,                                             \
                "tilemul: " name " is not in host memory: call gemm or aat on device Views")

template <class A, class B, class C>
constexpr bool check_scalars() {
  static_assert(
      has_signature<A>,
      "tilemul: the scalar type of A must be float, double or int32_t, a Kokkos::complex or "
      "std::complex of float or double, tilemul::half, tilemul::bfloat16 or int8_t: convert the "
      "matrices");
  if constexpr (has_signature<A>) {
    constexpr bool built = is_built<ScalarOf<A>>;
    constexpr bool b_fits = has_signature<B> && std::is_same_v<ScalarOf<B>, ScalarOf<A>>;
    using Result = std::remove_const_t<C>;
    constexpr bool c_fits =
        has_signature<Result> && std::is_same_v<ScalarOf<Result>, OutputOf<ScalarOf<A>>>;
    constexpr bool writable = !std::is_const_v<C>;
    static_assert(built,
                  "tilemul: the scalar type of A was left out of this build of tilemul: add it "
                  "to the CMake option TILEMUL_SIGNATURES");
    static_assert(b_fits,
                  "tilemul: the scalar type of B differs from that of A: convert one of them");
    static_assert(
        c_fits || !is_narrow<ScalarOf<A>>,
        "tilemul: the scalar type of C must be float for 16-bit inputs, and int32_t for int8_t");
    static_assert(c_fits || is_narrow<ScalarOf<A>>,
                  "tilemul: the scalar type of C differs from that of A: convert one of them");
    static_assert(writable, "tilemul: C is a View of const values: pass one that can be written");
    return built && b_fits && c_fits && writable;
  }
  return false;
}

/// Stands in for beta if C has the Atomic trait. The conversion to it happens in the caller's
/// code, so the compiler warns even if it takes tilemul's headers for system headers.
template <class Value>
class BetaOfAtomicView {
public:
  template <class Number, std::enable_if_t<std::is_convertible_v<Number const &, Value>, int> = 0>
  [[deprecated("tilemul: C has the Atomic trait, but is written without atomics: calls that "
               "update the same entries at once will race")]] BetaOfAtomicView(Number const &beta)
      : value_(static_cast<Value>(beta)) {}

  operator Value() const { return value_; }

private:
  Value value_;
};

template <class View, class = void>
inline constexpr bool is_atomic = false;
template <class View>
inline constexpr bool is_atomic<View, std::enable_if_t<bool(View::memory_traits::is_atomic)>> =
    true;

/// The type of the parameter beta: as a rule, a reference to C's scalar.
template <class CView, class Value = typename CView::const_value_type>
using Beta =
    std::conditional_t<is_atomic<CView>, BetaOfAtomicView<std::remove_const_t<Value>>, Value &>;

/// BView is void for a call that has no B.
template <class Space, Residence Where, class AView, class BView, class CView,
          Ranks OfFactors = Ranks::vector_or_matrix, Ranks OfC = OfFactors>
constexpr bool check_types() {
  using Right = std::conditional_t<std::is_void_v<BView>, AView, BView>;
  constexpr bool built = BuiltSpaces::contains<Space>;
  constexpr Mistake in_a = mistake_in<Space, Where, OfFactors, AView>();
  constexpr Mistake in_b = mistake_in<Space, Where, OfFactors, Right>();
  constexpr Mistake in_c = mistake_in<Space, Where, OfC, CView>();
  static_assert(built,
                "tilemul: the execution space must be Serial, OpenMP, Threads, Cuda, HIP or SYCL");
  TILEMUL_CHECK_MATRIX("A", in_a);
  TILEMUL_CHECK_MATRIX("B", std::is_void_v<BView> ? Mistake::none : in_b);
  TILEMUL_CHECK_MATRIX("C", in_c);
  if constexpr (built && in_a == Mistake::none && in_b == Mistake::none && in_c == Mistake::none)
    return check_scalars<typename AView::non_const_value_type, typename Right::non_const_value_type,
                         typename CView::value_type>();
  return false;
}

template <class Space, class AView, class BView, class CView>
constexpr bool check_batch_types() {
  return check_types<Space, Residence::with_the_space, AView, BView, CView, Ranks::matrix_or_batch,
                     Ranks::batch>();
}

#undef TILEMUL_CHECK_MATRIX

} // namespace tilemul::detail
