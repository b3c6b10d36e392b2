#pragma once

// From run-time values to compile-time ones, for choosing among compiled kernels.

#include <tilemul/core/macros.hpp>

#include <cstddef>
#include <type_traits>

namespace tilemul::detail {

/// Calls `function` with std::true_type or std::false_type.
template <class Function>
void with_constant(bool value, Function const &function) {
  value ? function(std::true_type{}) : function(std::false_type{});
}

/// Calls `function` with the std::integral_constant for `index`, which is below Count, and
/// returns its result.
template <std::size_t Count, std::size_t First = 0, class Function>
TILEMUL_ALWAYS_INLINE auto with_constant(std::size_t index, Function const &function) {
  if constexpr (First + 1 < Count)
    if (index != First)
      return with_constant<Count, First + 1>(index, function);
  return function(std::integral_constant<std::size_t, First>{});
}

} // namespace tilemul::detail
