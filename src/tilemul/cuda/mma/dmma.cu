// f64 on the FP64 tensor cores, and f32 too. A float is widened on its way from
// shared memory, so its products are exact and its sums are rounded once.

#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/dmma.cuh>
#include <tilemul/cuda/mma/kernel.cuh>
#include <tilemul/cuda/ptx/mma.cuh>

namespace tilemul::detail::cuda {
namespace {

template <class T, class Tile>
class DoubleArithmetic {
  using Sums = typename Tile::template Sums<double>;
  static constexpr int down = Sums::down;
  static constexpr int across = Sums::across;

public:
  using Value = T;
  using Sum = double;
  static constexpr int depth = 4; // deeper shapes are no faster, and take more registers

  struct Fragments {
    double a[down][2];
    double b[across];
  };

  template <class APanel, class BPanel>
  __device__ static Fragments load(APanel const &a, BPanel const &b) {
    Fragments fragments;
#pragma unroll
    for (int c = 0; c < across; ++c)
      fragments.b[c] = b(Sums::col_step(2 * c), 0);
#pragma unroll
    for (int r = 0; r < 2 * down; ++r)
      fragments.a[r / 2][r % 2] = a(Sums::row_step(r), 0);
    return fragments;
  }

  __device__ void multiply(Fragments const &fragments, bool triangle) {
#pragma unroll
    for (int r = 0; r < down; ++r)
#pragma unroll
      for (int c = 0; c < across; ++c)
        if (!(triangle && Sums::is_above_diagonal(r, c)))
          ptx::mma(sums_.fragments[r][c], fragments.a[r], fragments.b[c]);
  }

  __device__ Sums const &sums() const { return sums_; }

private:
  Sums sums_;
};

template <class T, int Edge>
constexpr MmaGeometry geometry = dmma_geometry(Edge, sizeof(T));

template <int Edge, class T>
void run_tile(Problem<T> const &problem, Plan const &plan, Stream const &stream,
              Predicate predicate) {
  using Tile = MmaTile<geometry<T, Edge>>;
  run_mma<DoubleArithmetic<T, Tile>, Tile>(problem, plan, stream, predicate);
}

} // namespace

template <class T>
void run_dmma_if(Predicate predicate, Problem<T> const &problem, Plan const &plan,
                 Stream const &stream) {
  switch (plan.tile) {
  case 32: return run_tile<32>(problem, plan, stream, predicate);
  case 64: return run_tile<64>(problem, plan, stream, predicate);
  default: return run_tile<128>(problem, plan, stream, predicate);
  }
}

template <>
void run<Path::dmma>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan, Stream const &stream,
                     Plan * /*fallback_report*/) {
  run_dmma_if(Predicate{}, problem, plan, stream);
}

template void run_dmma_if(Predicate, Problem<TILEMUL_SCALAR> const &, Plan const &, Stream const &);

} // namespace tilemul::detail::cuda
