// f64 and cf64 on Hopper's INT8 tensor cores, by residues (Ozaki scheme II).
//
// The rows of A and the columns of B are scaled by powers of two and rounded to integers. Their
// exact product then follows from its residues modulo 14 to 16 numbers that each fit a byte:
//
//   1. PackResidues cuts each operand into planes of residues.
//   2. ResiduesMethod multiplies each pair of planes, and reduces the sums to bytes again.
//   3. reconstruct_kernel finds the integer that has those residues, and unscales it.
//
// Steps 2 and 3 take a few hundred tiles of C at a time, which bounds the workspace. The only
// errors are the rounding to integers, which the guard bounds, and the one back to a double.

#include <tilemul/cuda/bytes.cuh>
#include <tilemul/cuda/execute.hpp>
#include <tilemul/cuda/guard/guard.cuh>
#include <tilemul/cuda/guard/roundings.hpp>
#include <tilemul/cuda/wgmma/mainloop.cuh>

namespace tilemul::detail::cuda {
namespace {

using T = TILEMUL_SCALAR;
using Rounding = RoundingToIntegers<T>;
constexpr int parts = Parts<T>::count;
constexpr int most_planes = Moduli<T>::most_planes;
static_assert(most_planes == parts * wg::residues_packing.value_bytes);

constexpr Moduli<T>::Tables host_tables = Moduli<T>::tables();
__constant__ Moduli<T>::Tables const tables = host_tables;

struct PackResidues {
  using Value = T;
  static constexpr int run = sweep_patch::run_length<T>;
  static constexpr bool backwards = true;
  PackedOperand packed;
  int const *exponents;
  Verdict const *verdict;

  __device__ void operator()(Index x, Index p, T const (&values)[run]) const {
    int const level = verdict->level;
    double const scale = Binary<double>::power_of_two(exponents[x] + Rounding::extra_bits(level));
    std::uint64_t integers[run][parts];
#pragma unroll
    for (int v = 0; v < run; ++v)
#pragma unroll
      for (int part = 0; part < parts; ++part)
        integers[v][part] =
            __double2ll_rn(reinterpret_cast<double const *>(&values[v])[part] * scale) +
            Reducer<parts>::value_bias;

    struct alignas(run) Run {
      std::uint32_t words[run / 4];
    };
    char *to = packed.byte(0, x, p);
#pragma unroll 2
    for (int plane = 0; plane < Moduli<T>::planes(level); ++plane, to += packed.plane_bytes()) {
      Reducer<parts> const &reducer = tables.reducers[plane];
      Run residues;
#pragma unroll
      for (int v = 0; v < run; v += 4)
        residues.words[v / 4] =
            lowest_bytes(reducer.of_value(integers[v]), reducer.of_value(integers[v + 1]),
                         reducer.of_value(integers[v + 2]), reducer.of_value(integers[v + 3]));
      *reinterpret_cast<Run *>(to) = residues;
    }
  }
};

/// The residues of some consecutive tiles of C. They lie as the threads hold them: a word has a
/// thread's four sums of one fragment, and two words those of one patch.
struct ResiduePanel {
  static constexpr int patches_across = wg::edge / patch_edge;
  static constexpr int patches = patches_across * patches_across;

  uint2 *data;
  Index first_tile;
  int tiles;

  __device__ uint2 &at(int plane, int tile, int patch) const {
    return data[((Index{tile} * most_planes + plane) * patches + patch) * warp_size +
                threadIdx.x % warp_size];
  }
};

/// A work item is one plane of one tile. The plane stands in its origin as the matrix of a batch
/// would, and the tile's place in the panel as its slot.
struct ResiduesMethod {
  using Value = T;
  using Sum = T;
  using Sums = ByteSums;
  static constexpr int rows_per_value = 1;
  ResiduePanel panel;
  Verdict const *verdict;
  Conjugation conjugation;

  __device__ Index items(Schedule const & /*schedule*/) const {
    return verdict->certifies_any ? Moduli<T>::planes(verdict->level) * panel.tiles : 0;
  }

  /// Plane by plane, so that the items in flight share their operands in the cache.
  __device__ WorkItem item(Schedule const &schedule, int index) const {
    int const tile = index % panel.tiles;
    TileOrigin origin = schedule.whole_origin(panel.first_tile + tile);
    origin.matrix = index / panel.tiles;
    return {origin, 0, schedule.steps(), tile};
  }

  template <class Visit>
  __device__ void for_each_pass(WorkItem const &item, Visit const &visit) const {
    auto const plane = static_cast<int>(item.origin.matrix);
    visit(plane ^ (is_complex<T> && conjugation.a), plane ^ (is_complex<T> && conjugation.b));
  }

  __device__ void consume(Consumer &consumer, WorkItem const &item, Sums &sums) const {
    // A product of two residues is at most 2¹⁴, so a sum of fewer than 2¹⁷ cannot overflow.
    constexpr int most_steps = (1 << 17) / wg::residues_packing.depth - 1;
    Reducer<parts> const &reducer = tables.reducers[item.origin.matrix];
    auto const transform = [&](auto function) {
#pragma unroll
      for (auto &fragment : sums.fragments[0])
#pragma unroll
        for (std::uint32_t &sum : fragment)
          sum = function(sum);
    };
    transform([](std::uint32_t) { return Reducer<parts>::sum_bias; });
#pragma unroll 1
    for (auto steps = static_cast<int>(item.steps);; steps -= most_steps) {
      multiply_bytes<true, true>(consumer, min(steps, most_steps), sums);
      transform([&](std::uint32_t sum) { return reducer.of_sum(sum); });
      if (steps <= most_steps)
        break;
      transform([](std::uint32_t residue) { return residue + Reducer<parts>::sum_bias; });
    }
  }

  __device__ void epilogue(Params<T, T> const & /*params*/, WorkItem const &item, int warp_row,
                           Sums const &sums) const {
    auto const word = [&](int fragment) {
      auto const &residues = sums.fragments[0][fragment];
      return lowest_bytes(residues[0], residues[1], residues[2], residues[3]);
    };
    int const first_patch = warp_row / patch_edge * ResiduePanel::patches_across;
#pragma unroll
    for (int patch = 0; patch < ResiduePanel::patches_across; ++patch)
      __stcs(&panel.at(item.origin.matrix, item.slot, first_patch + patch),
             uint2{word(2 * patch), word(2 * patch + 1)});
  }
};

constexpr int reconstruct_warps = 4;

/// A warp takes a patch of a tile.
__global__ void __launch_bounds__(reconstruct_warps *warp_size)
    reconstruct_kernel(Params<T, T> const params, ResiduePanel const panel,
                       Both<int const *> const exponents, Verdict const *const verdict) {
  ptx::wait_and_admit_next_kernel();
  // The tiles that were multiplied last may still be in the cache.
  int const tile = gridDim.y - 1 - blockIdx.y;
  int const patch = blockIdx.x * reconstruct_warps + threadIdx.x / warp_size;
  int const warp_row = patch / ResiduePanel::patches_across * patch_edge;
  int const warp_col = patch % ResiduePanel::patches_across * patch_edge;
  TileOrigin const origin = params.schedule.whole_origin(panel.first_tile + tile);
  if (params.predicate.excludes(origin))
    return;

  // From four entries of one plane in a word, to four planes of one entry.
  using Sums = WarpSums<T, 1, 1>;
  constexpr int entries = Sums::rows * Sums::cols;
  int const level = verdict->level;
  std::uint32_t residues[entries][most_planes / 4];
#pragma unroll
  for (int word = 0; word < most_planes / 4; ++word) {
    uint2 held[4] = {};
#pragma unroll
    for (int next = 0; next < 4; ++next)
      if (int const plane = 4 * word + next;
          plane < Moduli<T>::planes(0) || plane < Moduli<T>::planes(level))
        held[next] = __ldcs(&panel.at(plane, tile, patch));
    Limbs const fragments[2] = {{held[0].x, held[1].x, held[2].x, held[3].x},
                                {held[0].y, held[1].y, held[2].y, held[3].y}};
#pragma unroll
    for (int entry = 0; entry < entries; ++entry)
      residues[entry][word] = fragments[entry / 4].limbs[entry % 4];
  }

  Sums sums;
  int const *const of_rows = exponents.a + origin.row + warp_row + Sums::first_row();
  int const *const of_cols = exponents.b + origin.col + warp_col + Sums::first_col();
#pragma unroll
  for (int part = 0; part < parts; ++part) {
    double integers[entries];
    tables.reconstructors[level][part](residues, integers);
#pragma unroll
    for (int entry = 0; entry < entries; ++entry) {
      int const r = entry / 2 % 2;
      int const c = entry / 4 * 2 + entry % 2;
      int const exponent =
          of_rows[Sums::row_step(r)] + of_cols[Sums::col_step(c)] + 2 * Rounding::extra_bits(level);
      reinterpret_cast<double *>(&sums(r, c))[part] =
          integers[entry] * Binary<double>::power_of_two(-exponent);
    }
  }
  write_sums(params, {origin, 0, 0, WorkItem::whole}, warp_row, warp_col, sums);
}

} // namespace

template <>
void run<Path::residues>(Problem<T> const &problem, Plan const &plan, Stream const &stream,
                         FallbackReport *report) {
  Schedule const schedule =
      schedule_for(problem, {plan.path, plan.tile}, wg::residues_packing.depth);
  Index const panel_tiles =
      residue_panel_tiles(request_for(problem, Accuracy::bounded, 0), describe(stream.device));
  PackedLayout<T, T> const layout(problem, wg::residues_packing);
  Guard<Rounding, T> const guard(problem, plan, stream);
  Workspace const workspace(layout.bytes() + panel_tiles * most_planes * wg::edge * wg::edge,
                            stream);
  Both<PackedOperand> const packed = layout.in(workspace);

  guard.judge(report);
  Both<int const *> const exponents = guard.exponents();
  Verdict const *const verdict = guard.verdict();
  sweep(problem,
        Both<PackResidues>{{packed.a, exponents.a, verdict}, {packed.b, exponents.b, verdict}},
        stream, verdict);
  Params<T, T> const params{problem, schedule, nullptr, guard.certified()};
  for (Index first = 0; first < schedule.count(); first += panel_tiles) {
    ResiduePanel const panel{workspace.at<uint2>(layout.bytes()), first,
                             static_cast<int>(std::min(panel_tiles, schedule.count() - first))};
    run_wgmma(params, packed, ResiduesMethod{panel, verdict, problem.conjugation},
              Index{panel.tiles} * most_planes, stream);
    launch<reconstruct_kernel>(dim3(ResiduePanel::patches / reconstruct_warps, panel.tiles),
                               reconstruct_warps * warp_size, 0, stream, params, panel, exponents,
                               verdict);
  }
  guard.fall_back();
}

} // namespace tilemul::detail::cuda
