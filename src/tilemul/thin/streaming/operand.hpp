#pragma once

// Plans the copies of one operand: where its part of a box lies in scratch, and which thread
// moves which entries.

#include <tilemul/thin/streaming/layout.hpp>

#include <array>

namespace tilemul::detail::streaming {

class Operand {
public:
  /// The operand's own axes are `across`, along which the engine reads packets, and `other`.
  Operand(PerAxis<Index> const &extents, PerAxis<Index> const &strides, int across, int other,
          PerAxis<int> const &triangle_strides = {});

  bool has(int axis) const { return strides_[axis] != 0 && extents_[axis] > 1; }
  PerAxis<Index> const &strides() const { return strides_; }

  /// The same axes in the same order, with no gaps.
  Operand dense() const;

  /// The entries of its part of a box, and the contiguous runs in which they lie.
  struct Footprint {
    double entries;
    double runs;
  };
  Footprint footprint(PerAxis<int> const &box) const;

  struct Placement {
    PerAxis<int> strides;
    int entries;
  };
  /// In scratch. With packets, the axis across is padded to whole blocks of that many entries.
  Placement place(PerAxis<int> const &box, int packet, int block) const;

  /// The fewest threads that can copy the box in `steps` steps. It is above `most_threads` if
  /// there is no way to do that well.
  int threads_needed(PerAxis<int> const &box, Placement const &placement, int steps,
                     int most_threads) const;

  Copy plan_copy(PerAxis<int> const &box, Placement const &placement, int steps,
                 int team_size) const;

private:
  struct Walk;
  Walk walk(PerAxis<int> const &box, Placement const &placement, int steps, int most_threads) const;

  PerAxis<Index> extents_;
  PerAxis<Index> strides_;
  PerAxis<int> triangle_strides_;
  int across_;
  int other_;
  int together_;               // the fewest threads along a line
  std::array<int, 3> order_{}; // of the axes that it has, from the smallest stride to the largest
  int rank_ = 0;
};

} // namespace tilemul::detail::streaming
