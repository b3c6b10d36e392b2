// f32 on Hopper's 16-bit tensor cores.
//
// With a = aₕ + aₗ and b likewise, a·b is aₕ·bₕ + aₕ·bₗ + aₗ·bₕ, less a term at the
// level of f32's own rounding. Tensor cores truncate as they add, and that bias
// grows with k, so they add one stage only; ordinary f32 adds up the stages.
// Data that two halves cannot carry goes to the FP64 tensor cores instead.

#include <tilemul/cuda/split_packing.cuh>
#include <tilemul/cuda/wgmma_kernel.cuh>

namespace tilemul::detail::cuda {
namespace {

struct SplitMethod {
  using Value = float;
  using Sum = float;
  using Sums = ConsumerSums<float>;
  Both<RowCensus const *> census;

  template <class Visit>
  __device__ void for_each_pass(Visit const &visit) const {
    visit(0, 0);
  }

  __device__ void consume(Consumer &consumer, WorkItem const &item, int warp_row,
                          Sums &sums) const {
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
    unscale(sums, item.origin.row + warp_row, item.origin.col);
  }

  template <class Fragments>
  __device__ static void multiply(Fragments &sums, ptx::MatrixDescriptor a,
                                  ptx::MatrixDescriptor b) {
    constexpr int low = wg::slab_row_bytes / 2; // from the high halves to the low ones
    constexpr int next = 32;                    // from 16 values of k to the next 16
    ptx::pin(sums);
    ptx::wgmma_fence();
    // The small terms go first, while truncating them costs nothing.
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
    RowCensus const *const rows = census.a + warp_row + Sums::first_row();
    RowCensus const *const cols = census.b + warp_col + Sums::first_col();
#pragma unroll
    for (int c = 0; c < Sums::cols; ++c)
#pragma unroll
      for (int r = 0; r < Sums::rows; ++r)
        sums(r, c) *=
            rows[Sums::row_step(r)].inverse_scale() * cols[Sums::col_step(c)].inverse_scale();
  }
};

} // namespace

void run_split(Problem<float> const &problem, Plan const &plan, Plan const &fallback,
               Stream const &stream) {
  Schedule const schedule(plan, problem.m(), problem.n(), problem.k(), problem.coverage.symmetric,
                          wg::split_depth);
  PackedLayout const layout(problem);
  Index const b_first_row = problem.coverage.symmetric ? 0 : round_up(problem.m(), wg::edge);
  std::size_t const census_offset = layout.bytes() + schedule.partial_sums() * sizeof(float);
  std::size_t const census_bytes =
      (b_first_row + round_up(problem.n(), wg::edge)) * sizeof(RowCensus);
  Workspace const workspace(census_offset + census_bytes + sizeof(bool), stream);
  Both<PackedOperand> const packed = layout.in(workspace, wg::split_depth);
  RowCensus *const a_rows = workspace.at<RowCensus>(census_offset);
  RowCensus *const b_rows = a_rows + b_first_row;
  Both<RowCensus const *> const census{a_rows, b_rows};
  bool *const safe = workspace.at<bool>(census_offset + census_bytes);

  check(cudaMemsetAsync(a_rows, 0, census_bytes, stream.handle), "clearing workspace");
  sweep(problem, Both<FindLargest>{{a_rows}, {b_rows}}, stream);
  sweep(problem, Both<PackHalves>{{packed.a, a_rows}, {packed.b, b_rows}}, stream);
  launch<judge_kernel>(1, judge_threads, 0, stream, census, problem.m(), problem.n(),
                       static_cast<unsigned>(problem.k()), safe);
  Job<float, float> const job{problem, schedule, workspace.at<float>(layout.bytes()),
                              Gate{safe, true}};
  run_wgmma(job, packed, SplitMethod{census}, stream);
  run_dmma(problem, fallback, stream, Gate{safe, false});
}

} // namespace tilemul::detail::cuda
