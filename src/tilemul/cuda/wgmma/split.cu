// f32 and cf32 on Hopper's 16-bit tensor cores.
//
// With a = aₕ + aₗ and b likewise, a·b is aₕ·bₕ + aₕ·bₗ + aₗ·bₕ, less a term at the
// level of f32's own rounding. Tensor cores truncate as they add, and that bias
// grows with k, so they add one stage only; ordinary f32 adds up the stages.
// Data that two halves cannot carry goes to the FP64 tensor cores instead.

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/dmma.cuh>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/cuda/wgmma/kernel.cuh>
#include <tilemul/cuda/wgmma/split_packing.cuh>

namespace tilemul::detail::cuda {
namespace {

/// A thread's real sums, taken as the complex ones that they make up. It has one row of C.
struct ComplexSums {
  using Real = ConsumerSums<float>;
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
struct SplitMethod {
  using Value = T;
  using Sum = T;
  using Sums = ConsumerSums<float>;
  static constexpr wg::Packing packing = wg::split_packing;
  Both<RowStatistics const *> statistics;

  template <class Visit>
  __device__ void for_each_pass(Visit const &visit) const {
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
    RowStatistics const *const rows = statistics.a + warp_row + Sums::first_row();
    RowStatistics const *const cols = statistics.b + warp_col + Sums::first_col();
#pragma unroll
    for (int c = 0; c < Sums::cols; ++c)
#pragma unroll
      for (int r = 0; r < Sums::rows; ++r)
        sums(r, c) *=
            rows[Sums::row_step(r)].inverse_scale() * cols[Sums::col_step(c)].inverse_scale();
  }
};

} // namespace

template <>
void run<Path::split>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan,
                      Stream const &stream, Plan *fallback_report) {
  using T = TILEMUL_SCALAR;
  using Method = SplitMethod<T>;
  Index const a_packed_rows = packed_rows<T>(problem.m());
  Index const b_packed_rows = packed_rows<T>(problem.n());
  // For data that fails the guard. It must not allocate, because it is queued in any case.
  Request request = request_for(problem, Accuracy::native, 0);
  request.is_fallback = true;
  Plan const fallback = choose_plan(request, describe(stream.device)).value();
  Schedule const schedule = schedule_for<Method>(problem, plan);
  PackedLayout const layout(problem, Method::packing);
  Index const b_first_row = problem.is_aat() ? 0 : a_packed_rows;
  std::size_t const statistics_offset = layout.bytes() + schedule.partial_sums() * sizeof(T);
  std::size_t const statistics_bytes = (b_first_row + b_packed_rows) * sizeof(RowStatistics);
  Workspace const workspace(statistics_offset + statistics_bytes + sizeof(bool), stream);
  Both<PackedOperand> const packed = layout.in(workspace);
  RowStatistics *const a_rows = workspace.at<RowStatistics>(statistics_offset);
  RowStatistics *const b_rows = a_rows + b_first_row;
  Both<RowStatistics const *> const statistics{a_rows, b_rows};
  bool *const safe = workspace.at<bool>(statistics_offset + statistics_bytes);

  check(cudaMemsetAsync(a_rows, 0, statistics_bytes, stream.handle), "clearing workspace");
  sweep(problem, Both<FindLargest>{{a_rows}, {b_rows}}, stream);
  sweep(problem, Both<PackHalves>{{packed.a, a_rows}, {packed.b, b_rows}}, stream);
  launch<guard_kernel>(1, guard_threads, 0, stream, statistics, a_packed_rows, b_packed_rows,
                       static_cast<unsigned>(problem.k()), safe, fallback, fallback_report);
  Params<T, T> const params{problem, schedule, workspace.at<T>(layout.bytes()),
                            Predicate{safe, true}};
  run_wgmma(params, packed, Method{statistics}, stream);
  run_dmma_if(Predicate{safe, false}, problem, fallback, stream);
}

} // namespace tilemul::detail::cuda
