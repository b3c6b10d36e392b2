#pragma once

#include <tilemul/core/matrix_ref.hpp>
#include <tilemul/cpu/microkernels.hpp>

namespace tilemul::detail::cpu {

/// Tells the micro-kernels what to fetch from memory while they multiply.
class Wishes {
public:
  /// Wishes for a matrix, or for one of its shares. Of up to three, the last is fetched first.
  template <class T>
  void add(MatrixRef<T> matrix, Index share = 0, Index shares = 1) {
    if (matrix.col_stride > matrix.row_stride)
      matrix = matrix.transposed();
    if (shares > 1) {
      Index const top = matrix.rows * share / shares;
      matrix = matrix.block(top, 0, matrix.rows * (share + 1) / shares - top, matrix.cols);
    }
    if (matrix.rows <= 0 || matrix.cols <= 0)
      return;
    constexpr Index size = sizeof(T);
    if (matrix.col_stride * size > cache_line_bytes)
      return; // most of a run's lines would not be used
    Lookahead::Region region{reinterpret_cast<char const *>(matrix.data),
                             ((matrix.cols - 1) * matrix.col_stride + 1) * size, matrix.rows,
                             matrix.row_stride * size};
    if (region.stride <= region.run_bytes + cache_line_bytes)
      region = {region.first, region.run_bytes + (region.runs - 1) * region.stride, 1, 0};
    // A run that starts inside a cache line may reach into one more.
    if ((reinterpret_cast<std::uintptr_t>(region.first) | region.stride) % cache_line_bytes != 0)
      region.run_bytes += cache_line_bytes - size;
    lookahead_.regions[lookahead_.count++] = region;
    lines_ += region.runs * ceil_div(region.run_bytes, cache_line_bytes);
  }

  /// Paced to arrive while so many entries are summed to that depth; null if there is nothing to
  /// fetch.
  template <class T>
  Lookahead *spread_over(Microkernels<T> const &kernels, Index entries, Index depth) {
    if (lines_ == 0 || entries == 0)
      return nullptr;
    // Each lap costs a few cycles, but a long burst of prefetches stalls the loads behind it.
    constexpr Index longest_lap = 32;
    constexpr Index longest_burst = 8;
    Index const tiles = ceil_div(entries, kernels.tile_rows * kernels.tile_cols);
    Index lap = longest_lap;
    while (lap > 2 && lap * lines_ > longest_burst * tiles * depth)
      lap /= 2;
    lookahead_.lap_steps = lap;
    lookahead_.pace = ceil_div(lines_, tiles * ceil_div(depth, lap));
    return &lookahead_;
  }

  /// The same by trickles, for so many tiles; null unless that fetches a line every few steps.
  /// Bursts so close together would hold up the loads and stores between them.
  Lookahead *trickle_over(Index tiles, Index depth) {
    if (lookahead_.count == 0 || lookahead_.count > 2)
      return nullptr;
    lookahead_.trickles[1] = {reinterpret_cast<char const *>(this), 0, 0}; // if unused, it idles
    for (int i = 0; i < lookahead_.count; ++i) {
      auto const [first, run_bytes, runs, stride] = lookahead_.regions[i];
      // The steps go along one run, or across one run each.
      Index const per_tile = ceil_div(run_bytes, tiles);
      Index const advance = runs == 1 ? ceil_div(per_tile, depth) : per_tile;
      if ((runs != 1 && runs != depth) || advance < cache_line_bytes / 4 ||
          advance > cache_line_bytes)
        return nullptr;
      lookahead_.trickles[i] = {first, per_tile, runs == 1 ? advance : stride};
    }
    lookahead_.is_trickled = true;
    return &lookahead_;
  }

private:
  Lookahead lookahead_;
  Index lines_ = 0;
};

} // namespace tilemul::detail::cpu
