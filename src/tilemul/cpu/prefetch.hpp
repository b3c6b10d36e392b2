#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu {

/// Builds a PrefetchPlan. A driver adds the operands of its next rank-k update, and the
/// micro-kernels prefetch them during the current one: the prefetch distance is one update.
class PrefetchPlanner {
public:
  /// Adds a matrix, or one of `parts` equal parts of it. A plan holds up to three, and the last
  /// one added is prefetched first.
  template <class T>
  void add(MatrixRef<T> matrix, Index part = 0, Index parts = 1) {
    if (matrix.col_stride > matrix.row_stride)
      matrix = matrix.transposed();
    if (parts > 1) {
      Index const top = matrix.rows * part / parts;
      matrix = matrix.block(top, 0, matrix.rows * (part + 1) / parts - top, matrix.cols);
    }
    if (matrix.rows <= 0 || matrix.cols <= 0)
      return;
    constexpr Index size = sizeof(T);
    if (matrix.col_stride * size > cache_line_bytes)
      return; // the entries are so far apart that most prefetched lines would be unused
    PrefetchPlan::Region region{reinterpret_cast<char const *>(matrix.data),
                                ((matrix.cols - 1) * matrix.col_stride + 1) * size, matrix.rows,
                                matrix.row_stride * size};
    if (region.stride <= region.run_bytes + cache_line_bytes)
      region = {region.first, region.run_bytes + (region.runs - 1) * region.stride, 1, 0};
    // A run that starts inside a cache line may reach into one more.
    if ((reinterpret_cast<std::uintptr_t>(region.first) | region.stride) % cache_line_bytes != 0)
      region.run_bytes += cache_line_bytes - size;
    plan_.regions[plan_.count++] = region;
    lines_ += region.runs * ceil_div(region.run_bytes, cache_line_bytes);
  }

  /// A plan of bursts, spread evenly over an update of `entries` entries of C and `depth` steps of
  /// k. Returns null if there is nothing to prefetch.
  template <class T>
  PrefetchPlan *in_bursts(Microkernels<T> const &kernels, Index entries, Index depth) {
    if (lines_ == 0 || entries == 0)
      return nullptr;
    // Every burst has a few cycles of overhead, but a long one stalls the loads behind it.
    constexpr Index min_interval = 2;
    constexpr Index max_interval = 32;
    constexpr Index max_burst_lines = 8;
    Index const tiles = ceil_div(entries, kernels.mr * kernels.nr);
    Index interval = max_interval;
    while (interval > min_interval && interval * lines_ > max_burst_lines * tiles * depth)
      interval /= 2;
    plan_.burst_interval = interval;
    plan_.burst_lines = ceil_div(lines_, tiles * ceil_div(depth, interval));
    return &plan_;
  }

  /// A plan for kernels that issue `bursts` bursts at intervals of their own. It is never null.
  PrefetchPlan *in_bursts(Index bursts) {
    plan_.burst_lines = ceil_div(lines_, bursts);
    return &plan_;
  }

  /// A plan that prefetches in every step of k, for an update of `tiles` micro-tiles. It suits
  /// updates that need a new line every few steps, where bursts would come so close together that
  /// they hold up the loads and stores. Returns null for any other update.
  PrefetchPlan *every_step(Index tiles, Index depth) {
    constexpr Index max_steps_per_line = 4;
    if (plan_.count == 0 || plan_.count > 2)
      return nullptr;
    // The micro-kernel always runs two sequences. An unused one stays on a line that is cached.
    plan_.strided[1] = {reinterpret_cast<char const *>(this), 0, 0};
    for (int i = 0; i < plan_.count; ++i) {
      auto const [first, run_bytes, runs, stride] = plan_.regions[i];
      // Successive steps either advance along the only run, or each take the next run.
      Index const per_tile = ceil_div(run_bytes, tiles);
      Index const advance = runs == 1 ? ceil_div(per_tile, depth) : per_tile;
      if ((runs != 1 && runs != depth) || advance < cache_line_bytes / max_steps_per_line ||
          advance > cache_line_bytes)
        return nullptr;
      plan_.strided[i] = {first, per_tile, runs == 1 ? advance : stride};
    }
    plan_.is_every_step = true;
    return &plan_;
  }

private:
  PrefetchPlan plan_;
  Index lines_ = 0;
};

} // namespace tilemul::detail::cpu
