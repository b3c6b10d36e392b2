// f16, bf16 and i8 on their own tensor cores, with mma.sync. This serves Ampere, and on Hopper
// the products that are too small for wgmma/narrow_wgmma.cu.

#include <tilemul/cuda/align.cuh>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/kernel.cuh>
#include <tilemul/cuda/ptx/mma.cuh>

namespace tilemul::detail::cuda {
namespace {

template <class T, class Tile>
class NarrowArithmetic {
  using Sums = typename Tile::template Sums<AccumulatorOf<T>>;
  static constexpr int down = Sums::down;
  static constexpr int across = Sums::across;

public:
  using Value = T;
  using Sum = AccumulatorOf<T>;
  static constexpr int depth = 32 / sizeof(T);

  struct Fragments {
    std::uint32_t a[down][2][2];
    std::uint32_t b[across][2];
  };

  /// The panels run along k, so one read fills a register.
  template <class Panel>
  __device__ static Fragments load(Panel const &a, Panel const &b) {
    auto const word = [](Panel const &panel, int x, int q) {
      return *reinterpret_cast<std::uint32_t const *>(panel.from(x, q * depth / 2).first);
    };
    Fragments fragments;
#pragma unroll
    for (int q = 0; q < 2; ++q) {
#pragma unroll
      for (int r = 0; r < 2 * down; ++r)
        fragments.a[r / 2][q][r % 2] = word(a, Sums::row_step(r), q);
#pragma unroll
      for (int c = 0; c < across; ++c)
        fragments.b[c][q] = word(b, Sums::col_step(2 * c), q);
    }
    return fragments;
  }

  template <class Kind>
  __device__ void multiply(Fragments const &fragments, Kind /*step*/) {
#pragma unroll
    for (int f = 0; f < down * across; ++f)
      if (int const r = f / across, c = f % across; !Kind::template skips<Sums>(r, c))
        ptx::mma_narrow<T>(sums_.fragments[r][c], fragments.a[r], fragments.b[c]);
  }

  __device__ Sums const &sums() const { return sums_; }

private:
  Sums sums_;
};

using T = TILEMUL_SCALAR;
constexpr Path path = sizeof(T) == 2 ? Path::mma16 : Path::mma8;

template <int Edge>
constexpr MmaGeometry geometry = narrow_mma_geometry(Edge, sizeof(T));

template <int Edge>
void run_tile(Problem<T> const &problem, Plan const &plan, Stream const &stream) {
  using Tile = MmaTile<geometry<Edge>>;
  run_mma<NarrowArithmetic<T, Tile>, Tile>(problem, plan, stream, Predicate{});
}

} // namespace

template <>
void run<path>(Problem<T> const &problem, Plan const &plan, Stream const &stream,
               FallbackReport * /*report*/) {
  AlignedProblem<T> const aligned(problem, /*takes_mn_major=*/false, stream);
  switch (plan.tile) {
  case 32: return run_tile<32>(aligned.get(), plan, stream);
  case 64: return run_tile<64>(aligned.get(), plan, stream);
  default: return run_tile<128>(aligned.get(), plan, stream);
  }
}

} // namespace tilemul::detail::cuda
