#pragma once

// Finishes the tiles that were cut along k. The order of the additions depends
// on the plan alone, so that every run gives the same bits.

#include <tilemul/cuda/epilogue.cuh>
#include <tilemul/cuda/launch.cuh>

namespace tilemul::detail::cuda {

inline constexpr int most_reduce_threads = 1024;

/// Threads along x take entries. Those along y share the parts of one entry.
template <class T, class Sum>
__global__ void __launch_bounds__(most_reduce_threads) reduce_kernel(Params<T, Sum> const params) {
  ptx::wait_for_earlier_kernels();
  TileOrigin const origin = params.schedule.split_origin(blockIdx.y);
  if (params.predicate.excludes(origin))
    return;
  // A warp takes a patch, which keeps its writes together in the mirror image too.
  constexpr int patch_rows = 4;
  constexpr int patch_cols = warp_size / patch_rows;
  Schedule const &schedule = params.schedule;
  int const edge = schedule.edge();
  int const entry = blockIdx.x * blockDim.x + threadIdx.x;
  int const patch = entry / warp_size;
  int const row = patch / (edge / patch_cols) * patch_rows + entry % warp_size / patch_cols;
  int const col = patch % (edge / patch_cols) * patch_cols + entry % patch_cols;
  Problem<T> const problem = params.problem[origin.matrix];
  Index const i = origin.row + row;
  Index const j = origin.col + col;
  bool const is_needed =
      i < problem.m() && j < problem.n() && (i >= j || !problem.coverage.has_symmetry());

  Sum sum = 0;
  int const parts = is_needed ? schedule.splits() : 0;
  // A thread starts all of these reads before it waits for any.
  constexpr int reads_in_flight = sizeof(Sum) > 8 ? 8 : 16;
  Sum const *from =
      params.partial_sums + (schedule.slot(blockIdx.y, threadIdx.y) * edge + row) * edge + col;
  Index const step = schedule.slot(0, blockDim.y) * edge * edge;
  for (int part = threadIdx.y; part < parts;) {
    Sum held[reads_in_flight] = {};
#pragma unroll
    for (int read = 0; read < reads_in_flight && part < parts; ++read) {
      held[read] = *from;
      part += blockDim.y;
      from += step;
    }
#pragma unroll
    for (Sum const &one : held)
      sum += one;
  }
  __shared__ Sum shares[most_reduce_threads];
  shares[threadIdx.y * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y != 0 || !is_needed)
    return;
  for (int other = 1; other < blockDim.y; ++other)
    sum += shares[other * blockDim.x + threadIdx.x];

  using Output = OutputOf<T>;
  auto const put = [&](Output &target, Sum value) {
    target = params.combined(value, problem.beta == Output(0) ? Output(0) : target);
  };
  if (problem.coverage.stores(i, j))
    put(problem.c(i, j), sum);
  if (problem.coverage.mirrors(i, j))
    put(problem.c(j, i), problem.coverage.mirrored(sum));
}

template <class T, class Sum>
void reduce(Params<T, Sum> const &params, Stream const &stream) {
  Schedule const &schedule = params.schedule;
  if (schedule.split_tiles() == 0)
    return;
  // Many parts are shared among threads, so that each thread waits for memory only a few times.
  int const splits = schedule.splits();
  unsigned const sharers = splits >= 128 ? most_reduce_threads / warp_size : splits >= 24 ? 8 : 1;
  unsigned const entries = sharers > 1 ? warp_size : 256;
  dim3 const blocks(schedule.edge() * schedule.edge() / entries, schedule.split_tiles());
  launch<reduce_kernel<T, Sum>>(blocks, dim3(entries, sharers), 0, stream, params);
}

} // namespace tilemul::detail::cuda
