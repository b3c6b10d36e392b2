#pragma once

// A warp's products of a 16-row by an 8-column fragment, added to `sums`.
//
// With g = lane / 4 and t = lane % 4, a thread holds the sums (g, 2t),
// (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1). Its a[q][h] is A(g + 8h, t + 4q)
// and its b[q] is B(t + 4q, g), where an index of k counts registers.

#include <tilemul/half.hpp>

#include <cstdint>
#include <type_traits>

namespace tilemul::detail::cuda::ptx {

/// Doubles, 4 deep, so that q is 0.
__device__ inline void mma(double (&sums)[4], double const (&a)[2], double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#else
  // Ampere has only this shape, which on Hopper runs at half the rate.
#pragma unroll
  for (int h = 0; h < 2; ++h)
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[2 * h]), "+d"(sums[2 * h + 1])
        : "d"(a[h]), "d"(b));
#endif
}

#define TILEMUL_MMA(shape_and_types, kind)                                                         \
  asm("mma.sync.aligned." shape_and_types " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
      : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                                 \
      : "r"(a[0][0]), "r"(a[0][1]), "r"(a[1][0]), "r"(a[1][1]), "r"(b[0]), "r"(b[1]))

/// Values of type T that share their registers, 32 bytes deep. Integer sums wrap.
template <class T, class Sum>
__device__ void mma_narrow(Sum (&sums)[4], std::uint32_t const (&a)[2][2],
                           std::uint32_t const (&b)[2]) {
  if constexpr (std::is_same_v<T, half>)
    TILEMUL_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  else if constexpr (std::is_same_v<T, bfloat16>)
    TILEMUL_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  else if constexpr (std::is_signed_v<T>)
    TILEMUL_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
  else
    TILEMUL_MMA("m16n8k32.row.col.s32.u8.u8.s32", "+r");
}

#undef TILEMUL_MMA

} // namespace tilemul::detail::cuda::ptx
