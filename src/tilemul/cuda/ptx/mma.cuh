#pragma once

// A warp's products of a 16-row by an 8-column fragment, added to `sums`.
//
// With g = lane / 4 and t = lane % 4, a thread holds the sums (g, 2t),
// (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1). Its a[q][h] is A(g + 8h, t + 4q)
// and its b[q] is B(t + 4q, g), where an index of k counts registers.

#include <cstdint>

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

/// Unsigned bytes, four to a register and 32 deep. The sums wrap.
__device__ inline void mma(std::uint32_t (&sums)[4], std::uint32_t const (&a)[2][2],
                           std::uint32_t const (&b)[2]) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a[0][0]), "r"(a[0][1]), "r"(a[1][0]), "r"(a[1][1]), "r"(b[0]), "r"(b[1]));
}

} // namespace tilemul::detail::cuda::ptx
