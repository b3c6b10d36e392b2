#pragma once

// The kernel for Hopper's warpgroup products.
//
// A cluster of two blocks owns a tile of 256 × 256 and stays for further tiles.
// Each block computes 128 rows, in two consumer warpgroups. Its producer thread
// copies the block's own slab of A, and one of the two slabs of B to both blocks.
//
// An Operand is packed (pack.cuh), or is read where it lies (tensor_map.cuh).
// A Method says what is multiplied:
//   Value, Sum                  the types of the matrices and of the finished sums
//   Sums                        a consumer thread's registers
//   rows_per_value              the packed rows for one row of a matrix
//   items(...), item(...)       the number of work items, and one of them
//   for_each_pass(item, visit)  visit(plane of A, plane of B) for each pass over k
//   consume(...)                a consumer's products for one work item
//   epilogue(...)               where a warp's sums go

#include <tilemul/cuda/epilogue.cuh>
#include <tilemul/cuda/ptx/cluster.cuh>
#include <tilemul/cuda/ptx/wgmma.cuh>
#include <tilemul/cuda/wgmma/pack.cuh>

namespace tilemul::detail::cuda {

inline constexpr int consumer_groups = 2;
inline constexpr int consumer_rows = wg::slab_rows / consumer_groups;
inline constexpr int wgmma_threads = (1 + consumer_groups) * ptx::warpgroup_size;

/// A warp has 16 rows of the whole tile.
template <class Sum>
using ConsumerSums = WarpSums<Sum, 1, wg::edge / patch_edge>;

/// The ring of stages in shared memory.
struct Pipeline {
  static constexpr int stages = 4;
  static constexpr int stage_bytes = (1 + wg::cluster_size) * wg::slab_bytes; // A, then B
  static constexpr int alignment = 1024; // the swizzle is a function of the address

  char slabs[stages][stage_bytes];
  ptx::Barrier full[stages];
  ptx::Barrier empty[stages]; // by the consumer warps of both blocks
};

/// A place in the ring.
struct PipelineState {
  unsigned stage = 0;
  int phase = 0; // flips each time round

  __device__ void advance() {
    stage = (stage + 1) % Pipeline::stages;
    phase ^= stage == 0;
  }
};

/// A consumer warp's end of the pipeline.
class Consumer {
public:
  __device__ Consumer(Pipeline &pipeline, int group) : pipeline_(pipeline), group_(group) {}

  /// Waits for the next stage; returns this warpgroup's rows of A, and all of B.
  __device__ Both<ptx::MatrixDescriptor> acquire() {
    pipeline_.full[next_.stage].wait(next_.phase);
    ptx::MatrixDescriptor const stage(ptx::shared_address(pipeline_.slabs[next_.stage]));
    next_.advance();
    return {stage + group_ * consumer_rows * wg::slab_row_bytes, stage + wg::slab_bytes};
  }

  /// Gives back the oldest stage that it holds.
  __device__ void release() {
    if (int const lane = threadIdx.x % warp_size; lane < wg::cluster_size)
      pipeline_.empty[oldest_.stage].arrive_at(lane);
    oldest_.advance();
  }

private:
  Pipeline &pipeline_;
  int group_;
  PipelineState next_;
  PipelineState oldest_;
};

/// The work items of a Method that takes the schedule as it is.
struct ScheduledItems {
  __device__ static Index items(Schedule const &schedule) { return schedule.count(); }
  __device__ static WorkItem item(Schedule const &schedule, int index) { return schedule[index]; }
};

template <class Method, class Operand>
__device__ void produce(Method const &method, Both<Operand> const &operands, WorkItem const &item,
                        int rank, Pipeline &pipeline, PipelineState &state) {
  method.for_each_pass(item, [&](int a_plane, int b_plane) {
    constexpr int parts = Method::rows_per_value;
    auto a = operands.a.slabs(a_plane, parts * item.origin.row + rank * wg::slab_rows, item);
    auto b = operands.b.slabs(b_plane, parts * item.origin.col + rank * wg::slab_rows, item);
#pragma unroll 1
    for (int step = 0; step < item.steps; ++step) {
      ptx::SharedAddress const stage = ptx::shared_address(pipeline.slabs[state.stage]);
      ptx::Barrier &full = pipeline.full[state.stage];
      pipeline.empty[state.stage].wait(state.phase ^ 1);
      full.arrive_and_expect(Pipeline::stage_bytes);
      a.template fetch<1>(stage, full);
      b.template fetch<wg::cluster_size>(stage + (1 + rank) * wg::slab_bytes, full);
      state.advance();
    }
  });
}

template <class Method, class Operand>
__global__ void __cluster_dims__(wg::cluster_size, 1, 1) __launch_bounds__(wgmma_threads, 1)
    wgmma_kernel(Params<typename Method::Value, typename Method::Sum> const params,
                 __grid_constant__ Both<Operand> const operands, Method const method) {
  extern __shared__ __align__(Pipeline::alignment) char ring_memory[];
  auto &pipeline = *reinterpret_cast<Pipeline *>(ring_memory);
  ptx::wait_for_earlier_kernels();
  if (threadIdx.x < Pipeline::stages) {
    constexpr int consumer_warps = consumer_groups * ptx::warpgroup_size / warp_size;
    pipeline.full[threadIdx.x].init(1);
    pipeline.empty[threadIdx.x].init(wg::cluster_size * consumer_warps);
  }
  ptx::cluster_sync();

  int const rank = blockIdx.x % wg::cluster_size;
  auto const for_each_item = [&](auto const &visit) {
    auto const items = static_cast<int>(method.items(params.schedule));
    int const clusters = gridDim.x / wg::cluster_size;
    for (int index = blockIdx.x / wg::cluster_size; index < items; index += clusters)
      if (WorkItem const item = method.item(params.schedule, index);
          !params.predicate.excludes(item.origin))
        visit(item);
  };
  // The shuffle tells the compiler that a warp agrees on its role.
  int const group = __shfl_sync(~0U, threadIdx.x / ptx::warpgroup_size, 0);
  if (group == consumer_groups) {
    ptx::shrink_registers<40>();
    if (threadIdx.x % ptx::warpgroup_size == 0) {
      PipelineState state;
      for_each_item(
          [&](WorkItem const &item) { produce(method, operands, item, rank, pipeline, state); });
    }
  } else {
    ptx::grow_registers<232>();
    Consumer consumer(pipeline, group);
    int const warp_row = rank * wg::slab_rows + threadIdx.x / warp_size * patch_edge;
    for_each_item([&](WorkItem const &item) {
      typename Method::Sums sums{};
      method.consume(consumer, item, sums);
      method.epilogue(params, item, warp_row, sums);
    });
  }
  ptx::cluster_sync(); // a block must outlive the other's arrivals at its barriers
}

template <class T>
Schedule schedule_for(Problem<T> const &problem, Plan const &plan, int depth) {
  return {plan,  problem.m(),        problem.n(), problem.k(), problem.coverage.has_symmetry(),
          depth, problem.batch.count};
}

template <class Method, class Operand, class T, class Sum>
void run_wgmma(Params<T, Sum> const &params, Both<Operand> const &operands, Method const &method,
               Index most_items, Stream const &stream) {
  Index const clusters =
      lesser<Index>(most_items, describe(stream.device).multiprocessors / wg::cluster_size);
  launch<wgmma_kernel<Method, Operand>>(clusters * wg::cluster_size, wgmma_threads,
                                        sizeof(Pipeline), stream, params, operands, method);
}

} // namespace tilemul::detail::cuda
