// The streaming kernel on the FP64 tensor cores. CUDA launches it, because it takes more shared
// memory than Kokkos gives a team.

#include <tilemul/core/constants.hpp>
#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/mma/streaming_engine.cuh>
#include <tilemul/thin/streaming/run.hpp>

namespace tilemul::detail::cuda {
namespace {

constexpr streaming::Geometry geometry = mma_streaming_geometry();

struct ThreadBlock {
  __device__ int team_rank() const { return threadIdx.x; }
  __device__ int team_size() const { return geometry.threads; }
  __device__ int league_rank() const { return blockIdx.x; }
  __device__ int league_size() const { return gridDim.x; }
  __device__ void team_barrier() const { __syncthreads(); }
};

template <class Kernel, class T>
__global__ void __launch_bounds__(geometry.threads, geometry.teams)
    streaming_kernel(Kernel const kernel) {
  extern __shared__ __align__(wide_copy_bytes) char scratch[];
  ptx::wait_for_earlier_kernels();
  kernel(ThreadBlock{}, reinterpret_cast<T *>(scratch));
}

} // namespace

template <class T>
void run_streaming(Problem<T> const &problem, streaming::Layout const &layout,
                   Stream const &stream) {
  check(cudaSetDevice(stream.device), "selecting the GPU");
  Workspace const workspace(thin::workspace_bytes(problem, layout.splits()), stream);
  auto const queue = [&](auto const &kernel, int teams, int scratch_entries) {
    constexpr auto function = streaming_kernel<std::decay_t<decltype(kernel)>, T>;
    allow_shared_memory<function>(mma_streaming_geometry(fewest_mma_teams).scratch_bytes,
                                  stream.device);
    launch<function>(teams, layout.team_size, scratch_entries * sizeof(T), stream, kernel);
  };
  with_constant(keeps_sums(layout), [&](auto keeps) {
    streaming::run<MmaEngine<T, geometry, decltype(keeps)::value>>(problem, layout,
                                                                   workspace.at<T>(0), queue);
  });
}

template void run_streaming(Problem<TILEMUL_SCALAR> const &, streaming::Layout const &,
                            Stream const &);

} // namespace tilemul::detail::cuda
