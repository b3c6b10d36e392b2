#pragma once

// The guard of the paths that round their operands. It finds the scale of each row, and certifies
// the tiles of C for which certificate.hpp can prove the error bound. The rest fall back on dmma.
//
//   Measure       statistics of each segment of each row
//   bound_kernel  the scale of each row, and the worst case of each group of rows in each segment
//   judge_kernel  the level of precision that each tile needs
//   decide_kernel one level for all tiles, and which of them it certifies

#include <tilemul/core/fallback_report.hpp>
#include <tilemul/cuda/guard/certificate.hpp>
#include <tilemul/cuda/guard/counts.hpp>
#include <tilemul/cuda/guard/verdict.cuh>
#include <tilemul/cuda/mma/dmma.cuh>
#include <tilemul/cuda/plan/planner.hpp>
#include <tilemul/cuda/wgmma/pack.cuh>

#include <climits>

namespace tilemul::detail::cuda {

inline constexpr int rows_per_group = warp_size;
inline constexpr int groups_per_panel = wg::edge / rows_per_group;
static_assert(segment_length == sweep_patch::depth);

/// Merges the values within each group of `Lanes` neighbouring lanes, in a fixed order.
template <int Lanes, class Mergeable>
__device__ Mergeable merged_over_lanes(Mergeable mine) {
#pragma unroll
  for (int distance = 1; distance < Lanes; distance *= 2) {
    std::uint32_t words[sizeof mine / 4];
    memcpy(words, &mine, sizeof mine);
    for (std::uint32_t &word : words)
      word = __shfl_xor_sync(~0U, word, distance);
    Mergeable theirs;
    memcpy(&theirs, words, sizeof theirs);
    mine.merge(theirs);
  }
  return mine;
}

/// The guard's arrays for one operand.
template <class Real>
struct GuardedOperand {
  Index rows; // with the padding
  Index segments;
  Statistics<Real> *statistics; // segment by segment
  SegmentBounds *bounds;        // group by group
  int *exponents;
  ValueCounts *counts;
};

__device__ inline int length_of(Index segment, Index k) {
  return static_cast<int>(lesser<Index>(k - segment * segment_length, segment_length));
}

template <class T>
struct Measure {
  using Value = T;
  static constexpr bool backwards = false;
  GuardedOperand<RealOf<T>> operand;

  __device__ void operator()(Index x, Index p,
                             T const (&values)[sweep_patch::run_length<T>]) const {
    auto const statistics = merged_over_lanes<segment_length / sweep_patch::run_length<T>>(
        Statistics<RealOf<T>>::of(values));
    if (p % segment_length == 0)
      operand.statistics[p / segment_length * operand.rows + x] = statistics;
  }
};

inline constexpr int bound_warps = 32;

/// A block takes a group of rows. Its lanes are the rows, and its warps share the segments.
template <class Rounding, class Real>
__global__ void __launch_bounds__(rows_per_group *bound_warps)
    bound_kernel(Both<GuardedOperand<Real>> const operands, Index const k) {
  ptx::wait_and_admit_next_kernel();
  GuardedOperand<Real> const operand = blockIdx.y == 0 ? operands.a : operands.b;
  Index const x = Index{blockIdx.x} * rows_per_group + threadIdx.x;
  if (x >= operand.rows)
    return;

  __shared__ Statistics<Real> shares[bound_warps][rows_per_group + 1];
  auto share = Statistics<Real>::of_zeros();
#pragma unroll 4
  for (Index segment = threadIdx.y; segment < operand.segments; segment += bound_warps)
    share.merge(operand.statistics[segment * operand.rows + x]);
  shares[threadIdx.y][threadIdx.x] = share;
  __syncthreads();
  // For the totals, each warp takes one row.
  share = merged_over_lanes<bound_warps>(shares[threadIdx.x][threadIdx.y]);
  if (threadIdx.x == 0)
    shares[0][threadIdx.y] = share;
  __syncthreads();

  ScaledRow<Rounding> const row(shares[0][threadIdx.x]);
  if (threadIdx.y == 0) {
    operand.exponents[x] = row.exponent();
    // The packing counts down from here. A row of zeros is exact, and needs no large values.
    operand.counts[x] = {0, row.is_zero() ? 0 : static_cast<int>(lesser<Index>(k, INT_MAX))};
  }
#pragma unroll 2
  for (Index segment = threadIdx.y; segment < operand.segments; segment += bound_warps) {
    SegmentBounds const bounds = merged_over_lanes<rows_per_group>(
        row.bounds(operand.statistics[segment * operand.rows + x], length_of(segment, k)));
    if (threadIdx.x == 0)
      operand.bounds[blockIdx.x * operand.segments + segment] = bounds;
  }
}

inline constexpr int judge_warps = wg::edge / warp_size;

/// What a block of judge_kernel gathers about its tile.
struct Evidence {
  Certificate certificate;
  Both<ValueCounts> counts;

  __device__ void merge(Evidence const &other) {
    certificate.merge(other.certificate);
    counts.a.merge(other.counts.a);
    counts.b.merge(other.counts.b);
  }
};

/// A block takes a tile, and its threads share the segments and the rows.
template <class Rounding, class Real>
__global__ void __launch_bounds__(judge_warps *warp_size)
    judge_kernel(Both<GuardedOperand<Real>> const operands, Index const k, TileGrid const tiles,
                 std::uint8_t *const levels) {
  ptx::wait_and_admit_next_kernel();
  TileOrigin const origin = tiles[blockIdx.x];
  Evidence evidence;
  if constexpr (Rounding::counts_values)
    evidence.counts = {operands.a.counts[origin.row / tiles.edge() * wg::edge + threadIdx.x],
                       operands.b.counts[origin.col / tiles.edge() * wg::edge + threadIdx.x]};
  for (Index segment = threadIdx.x; segment < operands.a.segments; segment += blockDim.x) {
    auto const of_panel = [&](GuardedOperand<Real> const &operand, Index first) {
      Index const first_group = first / tiles.edge() * groups_per_panel;
      SegmentBounds all;
#pragma unroll
      for (int group = 0; group < groups_per_panel; ++group)
        all.merge(operand.bounds[(first_group + group) * operand.segments + segment]);
      return all;
    };
    evidence.certificate.merge({of_panel(operands.a, origin.row), of_panel(operands.b, origin.col),
                                length_of(segment, k)});
  }

  __shared__ Evidence shares[judge_warps];
  evidence = merged_over_lanes<warp_size>(evidence);
  if (threadIdx.x % warp_size == 0)
    shares[threadIdx.x / warp_size] = evidence;
  __syncthreads();
  if (threadIdx.x != 0)
    return;
  for (int warp = 1; warp < judge_warps; ++warp)
    evidence.merge(shares[warp]);
  bool const passes_by_counts = Rounding::counts_values && k <= INT_MAX &&
                                !evidence.certificate.is_unscalable() &&
                                has_enough_large_products(evidence.counts.a, evidence.counts.b, k);
  levels[blockIdx.x] = passes_by_counts ? 0 : evidence.certificate.template level<Rounding>(k);
}

/// What decide_kernel needs to weigh the levels, and to tell the caller.
struct DecisionParams {
  int tiles_per_level; // a level must certify more further tiles than this to be worth its time
  double multiply_adds;
  Plan plan;
  Plan fallback;
  FallbackReport *report;
};

inline constexpr int decide_threads = 1024;

/// One block runs it.
template <int Levels>
__global__ void __launch_bounds__(decide_threads, 1)
    decide_kernel(TileGrid const tiles, std::uint8_t const *const levels,
                  DecisionParams const params, Predicate const predicate, bool *const certified,
                  Verdict *const verdict) {
  ptx::wait_and_admit_next_kernel();
  Index passing[Levels] = {};
  for (Index first = 0; first < tiles.count(); first += decide_threads) {
    int const needed = first + threadIdx.x < tiles.count() ? levels[first + threadIdx.x] : Levels;
#pragma unroll
    for (int level = 0; level < Levels; ++level)
      passing[level] += __syncthreads_count(needed <= level);
  }
  int chosen = 0;
  Index passed = passing[0];
#pragma unroll
  for (int level = 1; level < Levels; ++level)
    if (passing[level] - passed > Index{params.tiles_per_level} * (level - chosen)) {
      chosen = level;
      passed = passing[level];
    }

  for (Index tile = threadIdx.x; tile < tiles.count(); tile += decide_threads)
    certified[predicate.place(tiles[tile])] = levels[tile] <= chosen;
  if (threadIdx.x != 0)
    return;
  *verdict = {chosen, passed > 0};
  if (params.report == nullptr)
    return;
  double const share = static_cast<double>(tiles.count() - passed) / tiles.count();
  double const guarded = params.report->guarded + params.multiply_adds;
  double const fell_back = params.report->fell_back + share * params.multiply_adds;
  FallbackReport report{fell_back == guarded ? params.fallback : params.plan, guarded, fell_back};
  report.fallback_share = fell_back / guarded;
  memcpy(params.report, &report, sizeof report);
}

/// Queues the guard for a product, and holds its workspace.
template <class Rounding, class T>
class Guard {
  using Value = typename Rounding::Value;
  using Real = RealOf<T>;
  static_assert(sizeof(Statistics<Real>) + 1 <= guard_bytes_per_segment &&
                sizeof(SegmentBounds) <= rows_per_group);

public:
  /// Queues the kernels that find the scale of each row. Construct it before allocating the path's
  /// workspace, so that the GPU works meanwhile. These kernels write only to the guard's arrays, so
  /// C is untouched if that allocation throws.
  Guard(Problem<T> const &problem, Plan const &plan, Stream const &stream)
      : problem_(problem), plan_(plan), stream_(stream), tiles_(problem, plan.tile),
        workspace_(place_arrays(0), stream) {
    place_arrays(reinterpret_cast<std::uintptr_t>(workspace_.at<char>(0)));
    measure();
    fallback_ = choose_fallback(request_for(problem, Accuracy::native, 0), describe(stream.device),
                                plan.tile);
  }

  /// Finds the verdict. If the Rounding counts values, the packing must come first.
  void judge(FallbackReport *report) const {
    launch<judge_kernel<Rounding, Real>>(tiles_.count(), judge_warps * warp_size, 0, stream_,
                                         operands_, problem_.k(), tiles_, levels_);
    // A level slows every tile by a fifteenth. With fast f64, falling back doubles a tile's time.
    bool const has_fast_f64 = describe(stream_.device).has_fast_f64;
    DecisionParams const params{has_fast_f64 ? static_cast<int>(tiles_.count() / 15) : 0,
                                1.0 * problem_.m() * problem_.n() * problem_.k(), plan_, fallback_,
                                report};
    launch<decide_kernel<Rounding::levels>>(1, decide_threads, 0, stream_, tiles_, levels_, params,
                                            certified(), certified_, verdict_);
  }

  /// Queues dmma for the tiles that are not certified.
  void fall_back() const { run_dmma_if(!certified(), problem_, fallback_, stream_); }

  Both<int const *> exponents() const { return {operands_.a.exponents, operands_.b.exponents}; }
  Both<ValueCounts *> counts() const { return {operands_.a.counts, operands_.b.counts}; }
  Verdict const *verdict() const { return verdict_; }
  Predicate certified() const {
    return {certified_, static_cast<int>(operands_.b.rows / wg::edge),
            static_cast<std::uint8_t>(__builtin_ctz(plan_.tile))};
  }

private:
  void measure() const {
    sweep(problem_, Both<Measure<Value>>{{operands_.a}, {operands_.b}}, stream_);
    dim3 const groups(std::max(operands_.a.rows, operands_.b.rows) / rows_per_group,
                      problem_.is_aat() ? 1 : 2);
    launch<bound_kernel<Rounding, Real>>(groups, dim3(rows_per_group, bound_warps), 0, stream_,
                                         operands_, problem_.k());
  }

  /// Returns the address of their end.
  std::uintptr_t place_arrays(std::uintptr_t next) {
    auto const place = [&next](auto *&array, Index count) {
      array = reinterpret_cast<std::remove_reference_t<decltype(array)>>(next);
      next += round_up(count * sizeof *array, wide_copy_bytes);
    };
    auto const place_operand = [&](GuardedOperand<Real> &operand, Index rows) {
      operand.rows = packed_rows<T, Value>(rows);
      operand.segments = ceil_div(problem_.k(), segment_length);
      place(operand.statistics, operand.rows * operand.segments);
      place(operand.bounds, operand.rows / rows_per_group * operand.segments);
      place(operand.exponents, operand.rows);
      place(operand.counts, operand.rows);
    };
    place_operand(operands_.a, problem_.m());
    if (problem_.is_aat())
      operands_.b = operands_.a;
    else
      place_operand(operands_.b, problem_.n());
    place(levels_, tiles_.count());
    place(certified_, operands_.a.rows / wg::edge * (operands_.b.rows / wg::edge));
    place(verdict_, 1);
    return next;
  }

  Problem<T> problem_;
  Plan plan_;
  Stream stream_;
  TileGrid tiles_;
  Plan fallback_;
  Both<GuardedOperand<Real>> operands_;
  std::uint8_t *levels_;
  bool *certified_;
  Verdict *verdict_;
  Workspace workspace_;
};

} // namespace tilemul::detail::cuda
