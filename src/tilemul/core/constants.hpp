#pragma once

// From run-time values to compile-time ones, for choosing among compiled kernels.

#include <cstddef>
#include <type_traits>
#include <utility>

namespace tilemul::detail {

/// Calls `function` with std::true_type or std::false_type.
template <class Function>
void with_constant(bool value, Function const &function) {
  value ? function(std::true_type{}) : function(std::false_type{});
}

template <class Function, std::size_t... Indices>
void with_constant(std::size_t index, Function const &function,
                   std::index_sequence<Indices...> /*choices*/) {
  ((index == Indices ? function(std::integral_constant<std::size_t, Indices>{}) : void()), ...);
}

/// Calls `function` with the std::integral_constant for `index`, which is below Count.
template <std::size_t Count, class Function>
void with_constant(std::size_t index, Function const &function) {
  with_constant(index, function, std::make_index_sequence<Count>{});
}

} // namespace tilemul::detail
