#pragma once

#include <tilemul/core/tile_grid.hpp>
#include <tilemul/plan.hpp>

#include <algorithm>

namespace tilemul::detail::cuda {

/// What one thread block, or cluster, does in one go: a range of k for a tile.
struct WorkItem {
  TileOrigin origin;
  Index first_step;
  Index steps;
  Index slot; // for its partial sums; `whole` if it covers all of k
  static constexpr Index whole = -1;
};

/// Turns a plan into numbered work items.
///
/// Whole tiles come first. The last tiles, too few to occupy the GPU, are cut
/// along k, and their parts are added afterwards in a fixed order.
class Schedule {
public:
  /// A step is `depth` values of k.
  Schedule(Plan const &plan, Index m, Index n, Index k, bool symmetric, int depth,
           Index matrices = 1)
      : grid_(m, n, plan.tile, symmetric, matrices), steps_(ceil_div(k, depth)),
        steps_per_part_(ceil_div(steps_, plan.splits)),
        splits_(static_cast<int>(ceil_div(steps_, steps_per_part_))),
        split_tiles_(splits_ > 1 ? lesser(plan.split_tiles, grid_.count()) : 0),
        whole_tiles_(grid_.count() - split_tiles_),
        slots_per_part_(static_cast<int>(std::max<Index>(split_tiles_, 1))) {}

  TILEMUL_HOST_DEVICE int edge() const { return grid_.edge(); }
  TILEMUL_HOST_DEVICE int splits() const { return splits_; }
  TILEMUL_HOST_DEVICE Index steps() const { return steps_; }
  TILEMUL_HOST_DEVICE Index steps_per_part() const { return steps_per_part_; }
  TILEMUL_HOST_DEVICE Index whole_tiles() const { return whole_tiles_; }
  TILEMUL_HOST_DEVICE Index split_tiles() const { return split_tiles_; }
  TILEMUL_HOST_DEVICE Index slots() const { return split_tiles_ * splits_; }
  TILEMUL_HOST_DEVICE Index count() const { return whole_tiles_ + slots(); }

  /// The number of partial sums in all slots.
  TILEMUL_HOST_DEVICE Index partial_sums() const { return slots() * edge() * edge(); }

  /// Slots go part by part, so that items which run together read the same range of k.
  TILEMUL_HOST_DEVICE Index slot(Index split_tile, int part) const {
    return part * split_tiles_ + split_tile;
  }

  TILEMUL_HOST_DEVICE TileOrigin whole_origin(Index tile) const { return grid_[tile]; }

  TILEMUL_HOST_DEVICE TileOrigin split_origin(Index split_tile) const {
    return grid_[whole_tiles_ + split_tile];
  }

  TILEMUL_HOST_DEVICE WorkItem operator[](Index item) const {
    int const slot = static_cast<int>(item) - static_cast<int>(whole_tiles_);
    bool const is_whole = slot < 0;
    int const part = is_whole ? 0 : slot / slots_per_part_;
    Index const first = part * steps_per_part_;
    return {grid_[static_cast<int>(item) - part * slots_per_part_.value()], first,
            is_whole ? steps_ : lesser(steps_per_part_, steps_ - first),
            is_whole ? WorkItem::whole : slot};
  }

private:
  TileGrid grid_;
  Index steps_;
  Index steps_per_part_;
  int splits_;
  Index split_tiles_;
  Index whole_tiles_;
  Divisor slots_per_part_;
};

} // namespace tilemul::detail::cuda
