#pragma once

#include <tilemul/core/macros.hpp>

// An array stays in registers only if every loop over it is unrolled and every
// function that takes it is inlined.
#define TILEMUL_IN_REGISTERS _Pragma("GCC unroll 32")

namespace tilemul::detail::cpu::simd {

// The last argument of __builtin_prefetch.
inline constexpr int into_l1 = 3;
inline constexpr int into_l2 = 2;

} // namespace tilemul::detail::cpu::simd
