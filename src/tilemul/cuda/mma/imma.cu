// i32 on the INT8 tensor cores, with the values cut into bytes in registers.
//
// With a = Σ aᵢ·256ⁱ and b likewise, a·b modulo 2³² is the sum of aᵢ·bⱼ·256^(i+j)
// over i + j < 4: ten products of bytes, in four sums by i + j. This needs no
// workspace, so it serves small and skinny shapes, and Ampere; limbs.cu is
// faster on the rest.

#include <tilemul/cuda/bytes.cuh>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/mma/kernel.cuh>
#include <tilemul/cuda/ptx/mma.cuh>

namespace tilemul::detail::cuda {
namespace {

template <class Tile>
class ByteArithmetic {
  using Sums = typename Tile::template Sums<std::uint32_t>;
  static constexpr int down = Sums::down;
  static constexpr int across = Sums::across;

  /// Any four values of k may share a register, as long as A and B agree on
  /// them. These are the ones that a warp reads without bank conflicts.
  template <class Values>
  __device__ static Limbs gather(Values const &panel, int x, int q) {
    Values const values = panel.from(x, 16 * q);
    return {values(0, 0), values(0, 4), values(0, 8), values(0, 12)};
  }

public:
  using Value = std::uint32_t;
  using Sum = std::uint32_t;
  static constexpr int depth = 32;

  struct Fragments {
    std::uint32_t a[limb_count][down][2][2];
    std::uint32_t b[limb_count][across][2];
  };

  template <class APanel, class BPanel>
  __device__ static Fragments load(APanel const &a, BPanel const &b) {
    Fragments fragments;
#pragma unroll
    for (int q = 0; q < 2; ++q)
#pragma unroll
      for (int limb = 0; limb < limb_count; ++limb) {
#pragma unroll
        for (int r = 0; r < 2 * down; ++r)
          fragments.a[limb][r / 2][q][r % 2] = gather(a, Sums::row_step(r), q).limbs[limb];
#pragma unroll
        for (int c = 0; c < across; ++c)
          fragments.b[limb][c][q] = gather(b, Sums::col_step(2 * c), q).limbs[limb];
      }
    return fragments;
  }

  /// Each warp is one patch wide, so a triangle leaves it nothing to skip.
  template <class Kind>
  __device__ void multiply(Fragments const &fragments, Kind /*step*/) {
#pragma unroll
    for (int i = 0; i < limb_count; ++i)
#pragma unroll
      for (int j = 0; i + j < limb_count; ++j)
#pragma unroll
        for (int f = 0; f < down * across; ++f)
          ptx::mma_narrow<std::uint8_t>(by_weight_[i + j].fragments[f / across][f % across],
                                        fragments.a[i][f / across], fragments.b[j][f % across]);
  }

  __device__ Sums sums() const {
    Sums total{};
#pragma unroll
    for (int weight = 0; weight < limb_count; ++weight)
#pragma unroll
      for (int entry = 0; entry < Sums::rows * Sums::cols; ++entry)
        total(entry / Sums::cols, entry % Sums::cols) +=
            by_weight_[weight](entry / Sums::cols, entry % Sums::cols) << limb_bits * weight;
    return total;
  }

private:
  Sums by_weight_[limb_count];
};

template <int Edge>
constexpr MmaGeometry geometry = imma_geometry(Edge);

template <int Edge>
void run_tile(Problem<std::uint32_t> const &problem, Plan const &plan, Stream const &stream) {
  using Tile = MmaTile<geometry<Edge>>;
  run_mma<ByteArithmetic<Tile>, Tile>(problem, plan, stream, Predicate{});
}

} // namespace

template <>
void run<Path::imma>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan, Stream const &stream,
                     FallbackReport * /*report*/) {
  plan.tile == 32 ? run_tile<32>(problem, plan, stream) : run_tile<64>(problem, plan, stream);
}

} // namespace tilemul::detail::cuda
