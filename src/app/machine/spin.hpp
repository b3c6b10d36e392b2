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

/// Multiply-adds on this core's widest vectors, in bursts of microseconds. Returns the operations
/// in a second of the median burst, which other processes hardly ever interrupt.
template <class T>
double spin_this_thread(Index steps);

template <class T>
double operations_per_step();

} // namespace tilemul::app
