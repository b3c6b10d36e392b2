#pragma once

// The kernel for tensor cores that a warp feeds from its registers. It reads
// the operands where they lie, whatever their strides, and needs workspace only
// to cut k. Values of under 4 bytes must be k-major and aligned.
//
// An Arithmetic says how a warp multiplies:
//   Value, Sum         the types of the matrices and of the sums
//   depth              the values of k in one product
//   Fragments, load()  the operands of one product, in registers
//   multiply(), sums() the product, less any fragments that the step skips, and the total so far

#include <tilemul/core/constants.hpp>
#include <tilemul/cuda/epilogue.cuh>
#include <tilemul/cuda/launch.cuh>
#include <tilemul/cuda/mma/panel.cuh>
#include <tilemul/cuda/mma/unaligned_epilogue.cuh>
#include <tilemul/cuda/reduce.cuh>

namespace tilemul::detail::cuda {

/// An MmaGeometry as constants that device code can read.
template <MmaGeometry const &Geometry>
struct MmaTile {
  static constexpr int edge = Geometry.edge;
  static constexpr int depth = Geometry.depth();
  static constexpr int threads = Geometry.threads();
  static constexpr int stages = Geometry.stages;
  static constexpr int resident = Geometry.resident;
  static constexpr bool skips_halves = Geometry.skips_halves;
  static constexpr int warps_across = Geometry.warps_across;
  static constexpr int row_pitch = Geometry.warps_down * patch_edge;
  static constexpr int col_pitch = warps_across * patch_edge;
  static constexpr int pitch_along_k = Geometry.pitch_along_k();
  static constexpr int pitch_across_k = Geometry.pitch_across_k();
  static constexpr int panel_size = Geometry.panel_size();
  static constexpr std::size_t shared_bytes = Geometry.shared_bytes();
  /// Whether wide copies pass through the L1 cache, as narrower copies always do. The smallest tile
  /// serves skinny shapes, where all blocks would queue at L2 for the same few lines.
  static constexpr bool through_l1 = edge == 32;

  /// Patches are dealt to the warps in turn, so that all gain alike from skipping a triangle.
  template <class Sum>
  using Sums = WarpSums<Sum, edge / row_pitch, edge / col_pitch, row_pitch, col_pitch>;
};

template <class Arithmetic>
using ParamsFor = Params<typename Arithmetic::Value, typename Arithmetic::Sum>;

/// How the operands lie in memory: along k or across it, and how many bytes one copy moves.
template <bool AAlongK, bool BAlongK, int CopyBytes>
struct Access {
  static constexpr bool a_along_k = AAlongK;
  static constexpr bool b_along_k = BAlongK;
  static constexpr int copy_bytes = CopyBytes;
};

/// A step multiplies one pair of panels, and copies a later pair. Each kind has its own loop.
enum class Step {
  plain,     // copies whole panels
  ragged,    // copies panels that may reach beyond the operands
  draining,  // has no panels left to copy
  top_half,  // is ragged, in a tile whose bottom half lies outside C
  left_half, // is ragged, in a tile whose right half lies outside C
  diagonal,  // is ragged, on the diagonal of A·Aᵀ: one panel serves as both, for one triangle
};

template <Step Kind>
struct StepKind {
  static constexpr Step value = Kind;

  /// Whether no warp needs that fragment of its sums.
  template <class Sums>
  __device__ static constexpr bool skips(int fragment_row, int fragment_col) {
    return (Kind == Step::top_half && 2 * fragment_row >= Sums::down) ||
           (Kind == Step::left_half && 2 * fragment_col >= Sums::across) ||
           (Kind == Step::diagonal && Sums::is_above_diagonal(fragment_row, fragment_col));
  }
};

template <class Arithmetic, class Tile, class Access>
__global__ void __launch_bounds__(Tile::threads, Tile::resident)
    mma_kernel(ParamsFor<Arithmetic> const params, bool const is_aat) {
  using T = typename Arithmetic::Value;
  constexpr int products = Tile::depth / Arithmetic::depth;
  constexpr int panel_bytes = Tile::panel_size * sizeof(T);
  extern __shared__ __align__(wide_copy_bytes) char stage_memory[]; // of A, then of B, in turn
  ptx::wait_for_earlier_kernels();
  WorkItem const item = params.schedule[blockIdx.x];
  if (params.predicate.excludes(item.origin))
    return;

  Problem<T> const &problem = params.problem;
  auto const [first_row, first_col, matrix] = item.origin;
  Index const first_p = item.first_step * Tile::depth;
  bool const is_diagonal =
      Access::a_along_k == Access::b_along_k && is_aat && first_row == first_col;
  auto const rows = static_cast<int>(lesser<Index>(problem.m() - first_row, Tile::edge));
  auto const cols = static_cast<int>(lesser<Index>(problem.n() - first_col, Tile::edge));

  PanelCopier<T, Tile, Access::a_along_k, Access::copy_bytes> a_copier(problem[matrix].a, first_row,
                                                                       first_p);
  PanelCopier<T, Tile, Access::b_along_k, Access::copy_bytes> b_copier(
      problem[matrix].b.transposed(), first_col, first_p);
  Index const length = lesser(item.steps * Tile::depth, problem.k() - first_p);
  Index to_copy = length;
  // Past the end of k a ragged copy writes zeros, so a product never needs a mask.
  auto const copy = [&](int stage, int part, int parts, auto kind) {
    if (decltype(kind)::value == Step::draining) {
      if (part == parts - 1)
        ptx::commit_copies(); // wait_for_stage counts on a group for each step
      return;
    }
    constexpr bool ragged = decltype(kind)::value != Step::plain;
    int const depth = ragged ? static_cast<int>(lesser<Index>(to_copy, Tile::depth)) : Tile::depth;
    ptx::SharedAddress const panels = ptx::shared_address(stage_memory) + 2 * stage * panel_bytes;
    a_copier.template copy<ragged>(part, parts, panels, depth);
    if (decltype(kind)::value != Step::diagonal)
      b_copier.template copy<ragged>(part, parts, panels + panel_bytes, depth);
    if (part == parts - 1) {
      ptx::commit_copies();
      to_copy -= depth;
    }
  };
  auto const wait_for_stage = [] {
    ptx::wait_for_copies<Tile::stages - 2>();
    __syncthreads();
  };

  int const warp = threadIdx.x / warp_size;
  int const lane = threadIdx.x % warp_size;
  int const warp_row = warp / Tile::warps_across * patch_edge;
  int const warp_col = warp % Tile::warps_across * patch_edge;
  auto const load = [&](int stage, int product, auto kind) {
    T const *const panels = reinterpret_cast<T *>(stage_memory) + 2 * stage * Tile::panel_size;
    Panel<T, Tile, Access::a_along_k> const a{panels, problem.conjugation.a};
    Panel<T, Tile, Access::b_along_k> const b{
        panels + (decltype(kind)::value == Step::diagonal ? 0 : Tile::panel_size),
        problem.conjugation.b};
    constexpr int per_register = ceil_div(sizeof(std::uint32_t), sizeof(T));
    int const p = product * Arithmetic::depth + lane % 4 * per_register;
    return Arithmetic::load(a.from(warp_row + lane / 4, p), b.from(warp_col + lane / 4, p));
  };

  Arithmetic arithmetic{};
  typename Arithmetic::Fragments current;
  int reading = 0;
  int vacant = Tile::stages - 1;
  auto const fill_pipeline = [&](auto kind) {
#pragma unroll 1
    for (int stage = 0; stage < vacant; ++stage)
      copy(stage, 0, 1, kind);
    wait_for_stage();
    current = load(reading, 0, kind);
  };
  // Fragments are loaded one product ahead, across the barrier too, so that the
  // tensor cores have work while the warps wait there. Copies are spread over the
  // products, because a burst of them would hold up those loads.
  auto const run_steps = [&](Index steps, auto kind) {
#pragma unroll 1
    for (; steps > 0; --steps) {
#pragma unroll
      for (int product = 0; product < products; ++product) {
        if (products == 1)
          copy(vacant, 0, 1, kind);
        if (product == products - 1) {
          wait_for_stage();
          vacant = reading;
          reading = reading + 1 == Tile::stages ? 0 : reading + 1;
        }
        typename Arithmetic::Fragments const next = load(reading, (product + 1) % products, kind);
        if (product < products - 1)
          copy(vacant, product, products - 1, kind);
        arithmetic.multiply(current, kind);
        current = next;
      }
    }
  };

  if (is_diagonal) {
    fill_pipeline(StepKind<Step::diagonal>{});
    run_steps(item.steps, StepKind<Step::diagonal>{});
  } else {
    fill_pipeline(StepKind<Step::ragged>{});
    // A last step that k does not fill stops at the end of k. With a short k, that matters.
    auto const rest = static_cast<int>(length % Tile::depth);
    int const draining_steps =
        static_cast<int>(lesser<Index>(item.steps, Tile::stages - 1)) - (rest > 0 ? 1 : 0);
    if (Tile::skips_halves && 2 * rows <= Tile::edge) {
      run_steps(length / Tile::depth, StepKind<Step::top_half>{});
    } else if (Tile::skips_halves && 2 * cols <= Tile::edge) {
      run_steps(length / Tile::depth, StepKind<Step::left_half>{});
    } else {
      bool const is_interior = rows == Tile::edge && cols == Tile::edge;
      run_steps(is_interior ? to_copy / Tile::depth : 0, StepKind<Step::plain>{});
      run_steps(ceil_div(to_copy, Tile::depth), StepKind<Step::ragged>{});
      prefetch_c(problem, item, rows, cols);
      run_steps(draining_steps, StepKind<Step::draining>{});
    }
    int const last = (rest + Arithmetic::depth - 1) / Arithmetic::depth - 1;
#pragma unroll 1
    for (int product = 0; product <= last; ++product) {
      typename Arithmetic::Fragments const next =
          load(reading, min(product + 1, last), StepKind<Step::draining>{});
      arithmetic.multiply(current, StepKind<Step::draining>{});
      current = next;
    }
  }
  ptx::wait_for_copies<0>();
  if (item.slot == WorkItem::whole && has_unaligned_rows(problem))
    write_through_shared_memory<Tile>(params, item.origin, warp_row, warp_col, arithmetic.sums(),
                                      reinterpret_cast<typename Arithmetic::Sum *>(stage_memory));
  else
    write_sums(params, item, warp_row, warp_col, arithmetic.sums());
}

template <class Arithmetic, class Tile, class T>
void run_mma(Problem<T> const &problem, Plan const &plan, Stream const &stream,
             Predicate predicate) {
  using Sum = typename Arithmetic::Sum;
  Schedule const schedule(plan, problem.m(), problem.n(), problem.k(),
                          problem.coverage.has_symmetry(), Tile::depth, problem.batch.count);
  Workspace const workspace(schedule.partial_sums() * sizeof(Sum), stream);
  Params<T, Sum> const params{problem, schedule, workspace.at<Sum>(0), predicate};
  auto const launch_with = [&](auto access) {
    constexpr auto kernel = mma_kernel<Arithmetic, Tile, decltype(access)>;
    if constexpr (Tile::through_l1 || decltype(access)::copy_bytes != wide_copy_bytes)
      prefer_l1_cache<kernel>(Tile::threads, Tile::shared_bytes, stream.device);
    launch<kernel>(schedule.count(), Tile::threads, Tile::shared_bytes, stream, params,
                   problem.is_aat());
  };
  if constexpr (is_narrow<T>)
    launch_with(Access<true, true, wide_copy_bytes>{});
  else
    with_constant(problem.a.is_row_major(), [&](auto a_along_k) {
      with_constant(problem.b.transposed().is_row_major(), [&](auto b_along_k) {
        with_constant(allows_wide_copies(problem), [&](auto wide) {
          constexpr int bytes = wide ? wide_copy_bytes : sizeof(RealOf<T>);
          launch_with(Access<decltype(a_along_k)::value, decltype(b_along_k)::value, bytes>{});
        });
      });
    });
  reduce(params, stream);
}

} // namespace tilemul::detail::cuda
