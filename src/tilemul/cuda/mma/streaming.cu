// The streaming kernel on the FP64 tensor cores. CUDA launches it, because it takes more shared
// memory than Kokkos gives a team.

#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/mma/streaming_engine.cuh>
#include <tilemul/thin/streaming/run.hpp>

namespace tilemul::detail::cuda {
namespace {

struct ThreadBlock {
  __device__ int team_rank() const { return threadIdx.x; }
  __device__ int team_size() const { return mma_streaming_geometry.threads; }
  __device__ int league_rank() const { return blockIdx.x; }
  __device__ int league_size() const { return gridDim.x; }
  __device__ void team_barrier() const { __syncthreads(); }
};

template <class Kernel, class T>
__global__ void __launch_bounds__(mma_streaming_geometry.threads, mma_streaming_geometry.teams)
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
  streaming::run<MmaEngine<T, mma_streaming_geometry>>(
      problem, layout, workspace.at<T>(0), [&](auto const &kernel, int teams, int entries) {
        constexpr auto function = streaming_kernel<std::decay_t<decltype(kernel)>, T>;
        allow_shared_memory<function>(mma_streaming_geometry.scratch_bytes, stream.device);
        launch<function>(teams, layout.team_size, entries * sizeof(T), stream, kernel);
      });
}

template void run_streaming(Problem<TILEMUL_SCALAR> const &, streaming::Layout const &,
                            Stream const &);

} // namespace tilemul::detail::cuda
