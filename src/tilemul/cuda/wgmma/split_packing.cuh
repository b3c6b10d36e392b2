#pragma once

// Cuts floats into a high and a low half, and checks whether that was safe.
//
// Each row x is scaled by a power of two that brings its largest value into
// [2¹⁴, 2¹⁵), near the top of a half's range. Two halves then keep all but the
// last bit of any value down to 2⁻². A *tiny* value, below that, is off by up to
// 2⁻²⁵, which adds up to 2⁻¹⁰ to a sum. That is one roundoff, 2⁻²⁴, of a product
// of two *large* values, of 2⁷ or more. So if every dot product has as many large
// products as tiny values, they cost at most one more roundoff of |A||B|.

#include <tilemul/cuda/wgmma/pack.cuh>
#include <tilemul/plan.hpp>

#include <cuda_fp16.h>

namespace tilemul::detail::cuda {

struct RowStatistics {
  static constexpr int top_exponent = 14;
  static constexpr float tiny_below = 0x1p-2F;
  static constexpr float large_from = 0x1p7F;
  /// Within this, the product of two rows' scales is a normal float.
  static constexpr int widest_exponent = 48;

  std::uint32_t largest; // the bits of a magnitude, which order as it does; NaN is above all
  std::uint32_t tiny;
  std::uint32_t large;

  __device__ int exponent() const { return largest == 0 ? 0 : int(largest >> 23) - 127; }
  __device__ bool is_scalable() const { return abs(exponent()) <= widest_exponent; }
  __device__ float scale() const { return power_of_two(top_exponent - exponent()); }
  __device__ float inverse_scale() const { return power_of_two(exponent() - top_exponent); }

  __device__ static float power_of_two(int exponent) {
    return __uint_as_float(static_cast<std::uint32_t>(exponent + 127) << 23);
  }
};

inline constexpr int halves_per_chunk = 8;

/// The lanes that share this one's row of a patch, in a sweep with runs of one chunk.
__device__ inline unsigned row_lanes() {
  static_assert(sweep_patch::depth / halves_per_chunk == warp_size / 2);
  return threadIdx.x % warp_size < warp_size / 2 ? 0x0000FFFFU : 0xFFFF0000U;
}

__device__ inline bool leads_row() { return threadIdx.x % (warp_size / 2) == 0; }

struct FindLargest {
  static constexpr int run = halves_per_chunk;
  static constexpr bool backwards = false;
  RowStatistics *rows;

  __device__ void operator()(Index x, Index /*p*/, float const (&values)[run]) const {
    std::uint32_t largest = 0;
#pragma unroll
    for (float const value : values)
      largest = max(largest, __float_as_uint(value) & 0x7FFFFFFFU);
    largest = __reduce_max_sync(row_lanes(), largest);
    if (leads_row())
      atomicMax(&rows[x].largest, largest);
  }
};

/// A slab's row has the high halves of 32 values, then their low halves.
struct PackHalves {
  static constexpr int depth = wg::split_packing.depth;
  static constexpr int run = halves_per_chunk;
  static constexpr bool backwards = true;
  PackedOperand packed;
  RowStatistics *rows;

  __device__ void operator()(Index x, Index p, float const (&values)[run]) const {
    float const scale = RowStatistics{rows[x].largest, 0, 0}.scale();
    alignas(uint4) __half high[run];
    alignas(uint4) __half low[run];
    unsigned tiny = 0;
    unsigned large = 0;
#pragma unroll
    for (int v = 0; v < run; ++v) {
      float const scaled = values[v] * scale;
      high[v] = __float2half_rn(scaled);
      low[v] = __float2half_rn(scaled - __half2float(high[v]));
      tiny += values[v] != 0 && fabsf(scaled) < RowStatistics::tiny_below;
      large += fabsf(scaled) >= RowStatistics::large_from;
    }
    constexpr int chunks = depth / run;
    int const chunk = p % depth / run;
    packed.chunk(0, x, p / depth, chunk) = *reinterpret_cast<uint4 *>(high);
    packed.chunk(0, x, p / depth, chunks + chunk) = *reinterpret_cast<uint4 *>(low);

    if (tiny != 0)
      atomicAdd(&rows[x].tiny, tiny);
    large = __reduce_add_sync(row_lanes(), large);
    if (leads_row())
      atomicAdd(&rows[x].large, large);
  }
};

inline constexpr int guard_threads = 1024;

/// Sets `safe` from the worst row of each operand. One block runs it.
static __global__ void __launch_bounds__(guard_threads)
    guard_kernel(Both<RowStatistics const *> const statistics, Index m, Index n, unsigned k,
                 bool *safe, Plan const fallback, Plan *fallback_report) {
  __shared__ unsigned most_tiny[2];
  __shared__ unsigned most_not_large[2];
  ptx::wait_for_earlier_kernels();
  if (threadIdx.x < 2)
    most_tiny[threadIdx.x] = most_not_large[threadIdx.x] = 0;
  __syncthreads();

  bool scalable = true;
  for (int side = 0; side < 2; ++side) {
    unsigned tiny = 0;
    unsigned not_large = 0;
#pragma unroll 4
    for (Index x = threadIdx.x; x < (side == 0 ? m : n); x += guard_threads) {
      RowStatistics const row = (side == 0 ? statistics.a : statistics.b)[x];
      scalable &= row.is_scalable();
      tiny = max(tiny, row.tiny);
      not_large = max(not_large, row.largest == 0 ? 0 : k - row.large); // zeros are exact
    }
    atomicMax(&most_tiny[side], tiny);
    atomicMax(&most_not_large[side], not_large);
  }
  scalable = __syncthreads_and(scalable);

  if (threadIdx.x == 0) {
    Index const tiny = Index{most_tiny[0]} + most_tiny[1];
    Index const large_products = Index{k} - most_not_large[0] - most_not_large[1];
    *safe = scalable && (tiny == 0 || tiny <= large_products);
    if (!*safe && fallback_report != nullptr)
      memcpy(fallback_report, &fallback, sizeof fallback);
  }
}

} // namespace tilemul::detail::cuda
