// f64 on the FP64 tensor cores, and f32 too. A float is widened on its way from
// shared memory, so its products are exact and its sums are rounded once.

#include <tilemul/cuda/mma_kernel.cuh>
#include <tilemul/cuda/ptx/mma.cuh>

#ifndef DMMA_DEPTH
#define DMMA_DEPTH 8
#endif
namespace tilemul::detail::cuda {
namespace {

template <class T, class Tile>
class DoubleArithmetic {
  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_cols / 8;

public:
  using Value = T;
  using Sum = double;
  static constexpr int depth = DMMA_DEPTH;

  struct Fragments {
    double a[down][depth / 4][2];
    double b[across][depth / 4];
  };

  template <class APanel, class BPanel>
  __device__ static Fragments load(APanel const &a, BPanel const &b) {
    Fragments fragments;
#pragma unroll
    for (int q = 0; q < depth / 4; ++q) {
#pragma unroll
      for (int c = 0; c < across; ++c)
        fragments.b[c][q] = b(8 * c, 4 * q);
#pragma unroll
      for (int r = 0; r < 2 * down; ++r)
        fragments.a[r / 2][q][r % 2] = a(8 * r, 4 * q);
    }
    return fragments;
  }

  __device__ void multiply(Fragments const &fragments) {
#pragma unroll
    for (int r = 0; r < down; ++r)
#pragma unroll
      for (int c = 0; c < across; ++c)
        ptx::mma(sums_.fragments[r][c], fragments.a[r], fragments.b[c]);
  }

  __device__ WarpSums<double, down, across> const &sums() const { return sums_; }

private:
  WarpSums<double, down, across> sums_;
};

template <class T, int Edge>
constexpr MmaGeometry geometry = dmma_geometry(Edge, sizeof(T));

template <int Edge, class T>
void run(Problem<T> const &problem, Plan const &plan, Stream const &stream, Gate gate) {
  using Tile = MmaTile<geometry<T, Edge>>;
  run_mma<DoubleArithmetic<T, Tile>, Tile>(problem, plan, stream, gate);
}

} // namespace

template <class T>
void run_dmma(Problem<T> const &problem, Plan const &plan, Stream const &stream, Gate gate) {
  switch (plan.tile) {
#ifndef ONLY_BIG
  case 32: return run<32>(problem, plan, stream, gate);
  case 64: return run<64>(problem, plan, stream, gate);
#endif
  default: return run<128>(problem, plan, stream, gate);
  }
}

template void run_dmma(Problem<float> const &, Plan const &, Stream const &, Gate);
template void run_dmma(Problem<double> const &, Plan const &, Stream const &, Gate);

} // namespace tilemul::detail::cuda
