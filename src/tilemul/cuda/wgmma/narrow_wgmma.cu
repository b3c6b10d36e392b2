// f16, bf16 and i8 on Hopper's tensor cores. Aligned operands are read where they lie, except
// that wgmma cannot transpose bytes. The others are copied first.

#include <tilemul/cuda/align.cuh>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/reduce.cuh>
#include <tilemul/cuda/wgmma/mainloop.cuh>
#include <tilemul/cuda/wgmma/tensor_map.cuh>

namespace tilemul::detail::cuda {
namespace {

template <class T>
struct NarrowMethod : ScheduledItems {
  using Value = T;
  using Sum = AccumulatorOf<T>;
  using Sums = ConsumerSums<Sum>;
  static constexpr int rows_per_value = 1;
  Both<bool> is_k_major;

  template <class Visit>
  __device__ void for_each_pass(WorkItem const & /*item*/, Visit const &visit) const {
    visit(0, 0);
  }

  __device__ void consume(Consumer &consumer, WorkItem const &item, Sums &sums) const {
    int const steps = static_cast<int>(item.steps);
    if constexpr (sizeof(T) == 1)
      multiply_bytes<true, true>(consumer, steps, sums);
    else if (is_k_major.a)
      is_k_major.b ? multiply<true, true>(consumer, steps, sums)
                   : multiply<true, false>(consumer, steps, sums);
    else
      is_k_major.b ? multiply<false, true>(consumer, steps, sums)
                   : multiply<false, false>(consumer, steps, sums);
  }

  __device__ void epilogue(Params<Value, Sum> const &params, WorkItem const &item, int warp_row,
                           Sums const &sums) const {
    write_sums(params, item, warp_row, 0, sums);
  }

  template <bool AKMajor, bool BKMajor>
  __device__ static void multiply(Consumer &consumer, int steps, Sums &sums) {
    // If an operand is not k-major, each value of k has a line of its own.
    constexpr int product_lines = product_bytes / sizeof(T) * wg::slab_row_bytes;
    multiply_stages(consumer, steps, sums, [&](auto a, auto b, int product) {
      ptx::wgmma_16_bits<T, AKMajor, BKMajor>(
          sums.fragments[0], a + product * (AKMajor ? product_bytes : product_lines),
          b + product * (BKMajor ? product_bytes : product_lines));
    });
  }
};

using T = TILEMUL_SCALAR;
constexpr Path path = sizeof(T) == 2 ? Path::wgmma16 : Path::wgmma8;

} // namespace

template <>
void run<path>(Problem<T> const &original, Plan const &plan, Stream const &stream,
               FallbackReport * /*report*/) {
  AlignedProblem<T> const aligned(original, wg::takes_mn_major(sizeof(T)), stream);
  Problem<T> const &problem = aligned.get();
  Batch const &batch = problem.batch;
  Both<MappedOperand<T>> const operands{{problem.a, batch.a_stride, batch.count},
                                        {problem.b.transposed(), batch.b_stride, batch.count}};
  Schedule const schedule = schedule_for(problem, plan, wg::slab_row_bytes / sizeof(T));
  using Sum = AccumulatorOf<T>;
  Workspace const workspace(schedule.partial_sums() * sizeof(Sum), stream);
  Params<T, Sum> const params{problem, schedule, workspace.at<Sum>(0), Predicate{}};
  NarrowMethod<T> const method{{}, {operands.a.is_k_major(), operands.b.is_k_major()}};
  run_wgmma(params, operands, method, schedule.count(), stream);
  reduce(params, stream);
}

} // namespace tilemul::detail::cuda
