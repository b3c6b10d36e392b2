#pragma once

#include <tilemul/core/macros.hpp>

#include <cstdint>

namespace tilemul::detail {

using Index = std::int64_t;

TILEMUL_HOST_DEVICE constexpr Index ceil_div(Index count, Index step) {
  return (count + step - 1) / step;
}

TILEMUL_HOST_DEVICE constexpr Index round_up(Index count, Index step) {
  return ceil_div(count, step) * step;
}

/// std::min and std::max for device code.
template <class T>
TILEMUL_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TILEMUL_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

} // namespace tilemul::detail
