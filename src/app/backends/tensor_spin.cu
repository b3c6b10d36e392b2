// The peak rates of the tensor cores. All factors are 0, which draws the least power, so the
// GPU holds its highest clock and no product of real data can be faster.

#include <app/backends/tensor_spin.hpp>

#include <tilemul/core/config.hpp>
#include <tilemul/cuda/ptx/mma.cuh>
#include <tilemul/cuda/ptx/wgmma.cuh>

#include <stdexcept>
#include <string>

namespace tilemul::app {
namespace {

namespace ptx = detail::cuda::ptx;
using detail::Index;
using detail::cuda::Units;

constexpr int warp_size = 32;
constexpr int block_size = 2 * ptx::warpgroup_size;
constexpr int blocks_per_multiprocessor = 2;
constexpr int products_per_step = 8; // by each warp, or each warpgroup

/// The sums differ, so that the compiler cannot merge their products.
template <class Sum, int Fragments>
__device__ void start(Sum (&sums)[Fragments][4]) {
#pragma unroll
  for (int entry = 0; entry < Fragments * 4; ++entry)
    sums[entry / 4][entry % 4] = static_cast<Sum>(threadIdx.x + entry);
}

/// `sink` is null, which the compiler cannot know.
template <class Sum, int Fragments>
__device__ void keep(Sum const (&sums)[Fragments][4], void *sink) {
  if (sink == nullptr)
    return;
#pragma unroll
  for (int entry = 0; entry < Fragments * 4; ++entry)
    static_cast<Sum *>(sink)[entry] = sums[entry / 4][entry % 4];
}

template <class Sum>
__global__ void __launch_bounds__(block_size) spin_mma(Index steps, unsigned zero, void *sink) {
#if __CUDA_ARCH__ >= 800
  using Input = std::conditional_t<std::is_same_v<Sum, float>, half, std::uint8_t>;
  std::conditional_t<std::is_same_v<Sum, double>, double, std::uint32_t> const factor = zero;
  Sum sums[products_per_step][4];
  start(sums);
  for (Index step = 0; step < steps; ++step) {
#pragma unroll
    for (auto &fragment : sums) {
      if constexpr (std::is_same_v<Sum, double>)
        ptx::mma(fragment, {factor, factor}, factor);
      else
        ptx::mma_narrow<Input>(fragment, {{factor, factor}, {factor, factor}}, {factor, factor});
    }
  }
  keep(sums, sink);
#endif
}

template <class Sum, int Columns>
__global__ void __launch_bounds__(block_size) spin_wgmma(Index steps, unsigned zero, void *sink) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  constexpr int words_per_row = 32;
  __shared__ __align__(1024) unsigned tile[Columns * words_per_row]; // serves as A and as B
  for (int at = threadIdx.x; at < Columns * words_per_row; at += block_size)
    tile[at] = zero;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); // wgmma reads through that proxy
  __syncthreads();

  ptx::MatrixDescriptor const factor(ptx::shared_address(tile));
  Sum sums[Columns / 8][4];
  start(sums);
  ptx::pin(sums);
  for (Index step = 0; step < steps; ++step) {
    ptx::wgmma_fence();
#pragma unroll
    for (int product = 0; product < products_per_step; ++product) {
      if constexpr (std::is_same_v<Sum, float>)
        ptx::wgmma_halves<true>(sums, factor, factor);
      else
        ptx::wgmma_bytes<false, false>(sums, factor, factor);
    }
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>(); // the block's other warpgroup fills the gap
    ptx::pin(sums);
  }
  keep(sums, sink);
#endif
}

struct Instruction {
  void (*kernel)(Index, unsigned, void *);
  bool is_built;
  int threads; // that issue it together
  int multiply_adds;
};

Instruction instruction_of(Units units) {
  constexpr bool has_mma = TILEMUL_CUDA_ARCH >= 80;
  constexpr bool has_wgmma = TILEMUL_CUDA_ARCH == 90;
  switch (units) {
  case Units::fp64_mma: return {spin_mma<double>, has_mma, warp_size, 16 * 8 * 4};
  case Units::int8_mma: return {spin_mma<std::uint32_t>, has_mma, warp_size, 16 * 8 * 32};
  case Units::fp16_mma: return {spin_mma<float>, has_mma, warp_size, 16 * 8 * 16};
  case Units::int8_wgmma:
    return {spin_wgmma<std::uint32_t, 256>, has_wgmma, ptx::warpgroup_size, 64 * 256 * 32};
  case Units::fp16_wgmma:
    return {spin_wgmma<float, 128>, has_wgmma, ptx::warpgroup_size, 64 * 128 * 16};
  }
  return {};
}

} // namespace

double launch_tensor_spin(cudaStream_t stream, int device, Units units, Index steps) {
  Instruction const instruction = instruction_of(units);
  if (!instruction.is_built)
    return 0;
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  int const blocks = blocks_per_multiprocessor * multiprocessors;
  instruction.kernel<<<blocks, block_size, 0, stream>>>(steps, 0, nullptr);
  if (cudaError_t const status = cudaGetLastError(); status != cudaSuccess)
    throw std::runtime_error(std::string("cannot measure the peak of the tensor cores: ") +
                             cudaGetErrorString(status));
  int const issuers = blocks * block_size / instruction.threads;
  return 2.0 * instruction.multiply_adds * products_per_step * issuers * steps;
}

} // namespace tilemul::app
