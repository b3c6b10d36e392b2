#pragma once

#include <tilemul/core/index.hpp>

#include <type_traits>

namespace tilemul::app {

using detail::Index;

/// The peak-rate loop repeats x = x·x + addend, which no compiler can fold and which stays finite.
template <class T>
constexpr T spin_addend() {
  return std::is_integral_v<T> ? T(12345) : T(0.1);
}

/// Multiply-adds on this core's widest vectors. Returns the number of operations.
template <class T>
double spin_this_thread(Index steps);

} // namespace tilemul::app
