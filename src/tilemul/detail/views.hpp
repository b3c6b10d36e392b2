#pragma once

// From the caller's Views to the descriptors that compiled code takes.

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/core/scalar.hpp>
#include <tilemul/detail/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace tilemul::detail {

template <class Space>
using IfExecutionSpace = std::enable_if_t<Kokkos::is_execution_space<Space>::value, int>;

template <class View>
constexpr bool is_matrix_view() {
  if constexpr (Kokkos::is_view<View>::value)
    return static_cast<int>(View::rank) == 2;
  else
    return false;
}

template <class Space, class View>
inline constexpr bool can_access =
    Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible;

// Callers branch on the result, so that a mistake gives its sentence and no
// further errors.
template <class Space, class Output, class... Inputs>
constexpr bool check_types() {
  constexpr bool matrices = (is_matrix_view<Output>() && ... && is_matrix_view<Inputs>());
  static_assert(matrices, "tilemul: every matrix must be a Kokkos::View of rank 2");
  if constexpr (matrices) {
    using T = typename Output::non_const_value_type;
    constexpr bool writable = !std::is_const_v<typename Output::value_type>;
    constexpr bool supported = is_supported_scalar<T>;
    constexpr bool alike = (std::is_same_v<T, typename Inputs::non_const_value_type> && ...);
    constexpr bool compiled = is_compiled_space<Space>;
    constexpr bool accessible = (can_access<Space, Output> && ... && can_access<Space, Inputs>);
    static_assert(writable, "tilemul: C must not be a View of const values");
    static_assert(supported, "tilemul: the scalar type must be float, double or int32_t");
    static_assert(alike, "tilemul: all matrices must have the same scalar type");
    static_assert(compiled, "tilemul: the execution space must be Serial, OpenMP or Cuda");
    static_assert(accessible,
                  "tilemul: every matrix must be in memory that the execution space can access");
    return writable && supported && alike && compiled && accessible;
  }
  return false;
}

template <class T, class View>
MatrixRef<T> matrix_ref(View const &view) {
  return {reinterpret_cast<T *>(view.data()), static_cast<Index>(view.extent(0)),
          static_cast<Index>(view.extent(1)), static_cast<Index>(view.stride(0)),
          static_cast<Index>(view.stride(1))};
}

template <class View>
auto input(View const &view) {
  return matrix_ref<Scalar<typename View::non_const_value_type> const>(view);
}

template <class View>
auto output(View const &view) {
  return matrix_ref<Scalar<typename View::non_const_value_type>>(view);
}

} // namespace tilemul::detail
