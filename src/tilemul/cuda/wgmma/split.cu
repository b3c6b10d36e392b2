// f32 and cf32 on Hopper's 16-bit tensor cores.
//
// With a = aₕ + aₗ and b likewise, a·b is aₕ·bₕ + aₕ·bₗ + aₗ·bₕ, less a term at the
// level of f32's own rounding. Tensor cores truncate as they add, and that bias
// grows with k, so they add one stage only; ordinary f32 adds up the stages.
//
// Each row is scaled so that its largest value is near the top of a half's range. Two halves then
// keep all but the last bit of any value down to 2⁻². The guard bounds what smaller values lose.

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/guard/guard.cuh>
#include <tilemul/cuda/guard/roundings.hpp>
#include <tilemul/cuda/reduce.cuh>
#include <tilemul/cuda/wgmma/kernel.cuh>

#include <cuda_fp16.h>

namespace tilemul::detail::cuda {
namespace {

/// A row is multiplied by 2 to this power on its way to halves.
__device__ int halves_exponent(int guards_exponent) {
  return guards_exponent + RoundingToHalves::unit_exponent;
}

/// A slab's row has the high halves of 32 values, then their low halves.
struct PackHalves {
  using Value = float;
  static constexpr int depth = wg::split_packing.depth;
  static constexpr int run = sweep_patch::run_length<float>;
  static constexpr bool backwards = true;
  PackedOperand packed;
  int const *exponents;
  ValueCounts *counts;

  __device__ void operator()(Index x, Index p, float const (&values)[run]) const {
    constexpr int chunk = sizeof(uint4) / sizeof(__half);
    float const scale = Binary<float>::power_of_two(halves_exponent(exponents[x]));
    int tiny = 0;
    int large = 0;
#pragma unroll
    for (int first = 0; first < run; first += chunk) {
      alignas(uint4) __half high[chunk];
      alignas(uint4) __half low[chunk];
#pragma unroll
      for (int v = 0; v < chunk; ++v) {
        float const scaled = values[first + v] * scale;
        high[v] = __float2half_rn(scaled);
        low[v] = __float2half_rn(scaled - __half2float(high[v]));
        tiny += values[first + v] != 0 && fabsf(scaled) < ValueCounts::tiny_below;
        large += fabsf(scaled) >= ValueCounts::large_from;
      }
      // The order within a slab's row is free. In this one, two lanes fill a 32-byte sector.
      int const chunks_before = p % depth / run + first / chunk * (depth / run);
      Index const place = p / depth * wg::slab_row_bytes + chunks_before * sizeof(uint4);
      *reinterpret_cast<uint4 *>(packed.byte(0, x, place)) = *reinterpret_cast<uint4 *>(high);
      *reinterpret_cast<uint4 *>(packed.byte(0, x, place + wg::slab_row_bytes / 2)) =
          *reinterpret_cast<uint4 *>(low);
    }

    if (tiny != 0)
      atomicAdd(&counts[x].tiny, tiny);
#pragma unroll
    for (int lanes = 1; lanes < sweep_patch::depth / run; lanes *= 2) // those that share the row
      large += __shfl_xor_sync(~0U, large, lanes);
    if (p % sweep_patch::depth == 0)
      atomicSub(&counts[x].not_large, large);
  }
};

/// A thread's real sums, taken as the complex ones that they make up. It has one row of C.
template <class Real>
struct ComplexSums {
  static constexpr int rows = 1;
  static constexpr int cols = Real::cols / 2;

  __device__ static int first_row() { return Real::first_row(); }
  __device__ static int first_col() { return Real::first_col(); }
  __device__ static constexpr int row_step(int /*r*/) { return 0; }
  __device__ static constexpr int col_step(int c) { return c / 2 * rows_per_part + c % 2; }

  __device__ ComplexSums(Real const &real, Conjugation conjugation) {
    float const s = conjugation.a ? -1 : 1;
    float const t = conjugation.b ? -1 : 1;
#pragma unroll
    for (int c = 0; c < cols; ++c) {
      int const by_real = c / 2 * 4 + c % 2; // the column for the real part of B
      int const by_imag = by_real + 2;
      values[c] = {real(0, by_real) - s * t * real(1, by_imag),
                   t * real(0, by_imag) + s * real(1, by_real)};
    }
  }

  __device__ Complex<float> operator()(int /*r*/, int c) const { return values[c]; }

  Complex<float> values[cols];
};

template <class T>
struct SplitMethod : ScheduledItems {
  using Value = T;
  using Sum = T;
  using Sums = ConsumerSums<float>;
  static constexpr int rows_per_value = Parts<T>::count;
  Both<int const *> exponents;

  template <class Visit>
  __device__ void for_each_pass(WorkItem const & /*item*/, Visit const &visit) const {
    visit(0, 0);
  }

  __device__ void consume(Consumer &consumer, WorkItem const &item, Sums &sums) const {
    // Registers allow a second set of sums for one slab of B, half of the tile.
    constexpr int fragments = wg::slab_rows / 8;
    float stage_sums[fragments][4];
#pragma unroll 1
    for (int steps = static_cast<int>(item.steps); steps > 0; --steps) {
      auto const [a, b] = consumer.acquire();
#pragma unroll
      for (int slab = 0; slab < wg::cluster_size; ++slab) {
        multiply(stage_sums, a, b + slab * wg::slab_bytes);
        if (slab == wg::cluster_size - 1)
          consumer.release();
#pragma unroll
        for (int entry = 0; entry < fragments * 4; ++entry)
          sums.fragments[0][slab * fragments + entry / 4][entry % 4] +=
              stage_sums[entry / 4][entry % 4];
      }
    }
  }

  __device__ void epilogue(Params<Value, Sum> const &params, WorkItem const &item, int warp_row,
                           Sums &sums) const {
    constexpr int parts = Parts<T>::count;
    unscale(sums, parts * item.origin.row + warp_row, parts * item.origin.col);
    if constexpr (is_complex<T>)
      write_sums(params, item, warp_row / parts, 0, ComplexSums(sums, params.problem.conjugation));
    else
      write_sums(params, item, warp_row, 0, sums);
  }

  template <class Fragments>
  __device__ static void multiply(Fragments &sums, ptx::MatrixDescriptor a,
                                  ptx::MatrixDescriptor b) {
    constexpr int low = wg::slab_row_bytes / 2; // from the high halves to the low ones
    constexpr int next = 32;                    // from 16 values of k to the next 16
    ptx::pin(sums);
    ptx::wgmma_fence();
    // The small terms go first: added to a small sum, they lose less to truncation.
    ptx::wgmma_halves<false>(sums, a + low, b);
    ptx::wgmma_halves<true>(sums, a + low + next, b + next);
    ptx::wgmma_halves<true>(sums, a, b + low);
    ptx::wgmma_halves<true>(sums, a + next, b + low + next);
    ptx::wgmma_halves<true>(sums, a, b);
    ptx::wgmma_halves<true>(sums, a + next, b + next);
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    ptx::pin(sums);
  }

  __device__ void unscale(Sums &sums, Index warp_row, Index warp_col) const {
    int const *const rows = exponents.a + warp_row + Sums::first_row();
    int const *const cols = exponents.b + warp_col + Sums::first_col();
#pragma unroll
    for (int c = 0; c < Sums::cols; ++c)
#pragma unroll
      for (int r = 0; r < Sums::rows; ++r)
        sums(r, c) *= Binary<float>::power_of_two(-halves_exponent(rows[Sums::row_step(r)]) -
                                                  halves_exponent(cols[Sums::col_step(c)]));
  }
};

} // namespace

template <>
void run<Path::split>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan,
                      Stream const &stream, FallbackReport *report) {
  using T = TILEMUL_SCALAR;
  Schedule const schedule = schedule_for(problem, plan, wg::split_packing.depth);
  PackedLayout<T, float> const layout(problem, wg::split_packing);
  Guard<RoundingToHalves, T> const guard(problem, plan, stream);
  Workspace const workspace(layout.bytes() + schedule.partial_sums() * sizeof(T), stream);
  Both<PackedOperand> const packed = layout.in(workspace);

  Both<int const *> const exponents = guard.exponents();
  sweep(problem,
        Both<PackHalves>{{packed.a, exponents.a, guard.counts().a},
                         {packed.b, exponents.b, guard.counts().b}},
        stream);
  guard.judge(report);
  Params<T, T> const params{problem, schedule, workspace.at<T>(layout.bytes()), guard.certified()};
  run_wgmma(params, packed, SplitMethod<T>{{}, exponents}, schedule.count(), stream);
  reduce(params, stream);
  guard.fall_back();
}

} // namespace tilemul::detail::cuda
