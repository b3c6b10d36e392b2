// f64 on the FP64 tensor cores, and f32 too. A float is widened on its way from
// shared memory, so its products are exact and its sums are rounded once.
// A complex product is four real ones.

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
  using Sum = std::conditional_t<is_complex<T>, Complex<double>, double>;
  static constexpr int depth = 4; // deeper shapes are no faster, and take more registers

  struct Fragments {
    Sum a[down][2];
    Sum b[across];
  };

  template <class APanel, class BPanel>
  __device__ static Fragments load(APanel const &a, BPanel const &b) {
    Fragments fragments;
#pragma unroll
    for (int c = 0; c < across; ++c)
      fragments.b[c] = Sum(b(Sums::col_step(2 * c), 0));
#pragma unroll
    for (int r = 0; r < 2 * down; ++r)
      fragments.a[r / 2][r % 2] = Sum(a(Sums::row_step(r), 0));
    return fragments;
  }

  template <class Kind>
  __device__ void multiply(Fragments const &fragments, Kind /*step*/) {
#pragma unroll
    for (int r = 0; r < down; ++r) {
      // Each real product visits a whole row, so that no instruction waits for the one before.
      auto const add = [&](Sums &sums, auto part_of_a, auto part_of_b) {
        double const a[2] = {part_of_a(fragments.a[r][0]), part_of_a(fragments.a[r][1])};
#pragma unroll
        for (int c = 0; c < across; ++c)
          if (!Kind::template skips<Sums>(r, c))
            ptx::mma(sums.fragments[r][c], a, part_of_b(fragments.b[c]));
      };
      auto const real = [](Sum x) { return real_part(x); };
      add(parts_[0], real, real);
      if constexpr (is_complex<T>) {
        auto const imag = [](Sum x) { return x.im; };
        add(parts_[1], real, imag);
        add(parts_[0], imag, [](Sum x) { return -x.im; });
        add(parts_[1], imag, real);
      }
    }
  }

  __device__ decltype(auto) sums() const {
    if constexpr (is_complex<T>) {
      typename Tile::template Sums<Sum> both;
#pragma unroll
      for (int r = 0; r < Sums::rows; ++r)
#pragma unroll
        for (int c = 0; c < Sums::cols; ++c)
          both(r, c) = {parts_[0](r, c), parts_[1](r, c)};
      return both;
    } else {
      return parts_[0];
    }
  }

private:
  Sums parts_[Parts<T>::count]; // the real parts of the sums, and any imaginary ones
};

template <class T, int Edge>
constexpr MmaGeometry geometry = dmma_geometry(Edge, Signature::of<T>());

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
  constexpr int largest_edge = is_complex<T> ? 64 : 128;
  if constexpr (std::is_same_v<T, double>) {
    if (plan.tile == 48)
      return run_tile<48>(problem, plan, stream, predicate);
    if (plan.tile == 96)
      return run_tile<96>(problem, plan, stream, predicate);
  }
  switch (plan.tile) {
  case 32: return run_tile<32>(problem, plan, stream, predicate);
  case 64: return run_tile<64>(problem, plan, stream, predicate);
  default: return run_tile<largest_edge>(problem, plan, stream, predicate);
  }
}

template <>
void run<Path::dmma>(Problem<TILEMUL_SCALAR> const &problem, Plan const &plan, Stream const &stream,
                     FallbackReport * /*report*/) {
  run_dmma_if(Predicate{}, problem, plan, stream);
}

template void run_dmma_if(Predicate, Problem<TILEMUL_SCALAR> const &, Plan const &, Stream const &);

} // namespace tilemul::detail::cuda
