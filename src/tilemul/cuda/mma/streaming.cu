// The streaming kernel on the FP64 tensor cores. CUDA launches it, because it takes more shared
// memory than Kokkos gives a team.

#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/mma/streaming.hpp>
#include <tilemul/cuda/mma/streaming_engine.cuh>
#include <tilemul/thin/streaming/run.hpp>

namespace tilemul::detail::cuda {
namespace {

struct ThreadBlock {
  static constexpr int threads = three_mma_teams.threads;

  __device__ int team_rank() const { return threadIdx.x; }
  __device__ int team_size() const { return threads; }
  __device__ int league_rank() const { return blockIdx.x; }
  __device__ int league_size() const { return gridDim.x; }
  __device__ void team_barrier() const { __syncthreads(); }
};

template <class Kernel, class T, int Teams>
__global__ void __launch_bounds__(ThreadBlock::threads, Teams)
    streaming_kernel(Kernel const kernel) {
  extern __shared__ __align__(wide_copy_bytes) char scratch[];
  ptx::wait_for_earlier_kernels();
  kernel(ThreadBlock{}, reinterpret_cast<T *>(scratch));
}

template <class T, int Teams>
struct Launcher {
  Stream const &stream;

  template <class Kernel>
  void operator()(Kernel const &kernel, int teams, int scratch_entries) const {
    constexpr auto function = streaming_kernel<Kernel, T, Teams>;
    allow_shared_memory<function>(three_mma_teams.scratch_bytes, stream.device);
    launch<function>(teams, ThreadBlock::threads, scratch_entries * sizeof(T), stream, kernel);
  }
};

} // namespace

template <class T>
void run_streaming(Problem<T> const &problem, streaming::Layout const &layout,
                   Stream const &stream) {
  check(cudaSetDevice(stream.device), "selecting the GPU");
  Workspace const workspace(thin::workspace_bytes(problem, layout.splits()), stream);
  if (keeps_sums(layout))
    streaming::run<MmaEngine<T, three_mma_teams, /*KeepsSums=*/true>>(
        problem, layout, workspace.at<T>(0), Launcher<T, 3>{stream});
  else
    streaming::run<MmaEngine<T, four_mma_teams, /*KeepsSums=*/false>>(
        problem, layout, workspace.at<T>(0), Launcher<T, 4>{stream});
}

template void run_streaming(Problem<TILEMUL_SCALAR> const &, streaming::Layout const &,
                            Stream const &);

} // namespace tilemul::detail::cuda
