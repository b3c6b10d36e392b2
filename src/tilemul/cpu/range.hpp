#pragma once

#include <tilemul/core/index.hpp>

#include <algorithm>

namespace tilemul::detail::cpu {

/// The indices from begin up to, but not including, end.
struct Range {
  Index begin;
  Index end;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

inline Range intersect(Range x, Range y) {
  return {std::max(x.begin, y.begin), std::min(x.end, y.end)};
}

/// A range divided into nearly equal parts, whose boundaries lie at multiples of `grain` from its
/// start. Cache blocks and the threads' parts of a matrix are both made this way.
class Partition {
public:
  /// Makes `parts` parts, or one for each grain if there are fewer grains than that.
  static Partition into(Index parts, Range whole, Index grain = 1) {
    Index const grains = ceil_div(whole.size(), grain);
    return {whole, grain, grains, std::min(parts, grains)};
  }

  /// Makes the fewest parts that are no longer than `limit`, or than one grain if that is more.
  static Partition with_max_size(Index limit, Range whole, Index grain = 1) {
    if (whole.size() <= limit) // the divisions below would slow a small product down
      return {whole, whole.size(), 1, 1};
    return into(ceil_div(whole.size(), std::max(limit - limit % grain, grain)), whole, grain);
  }

  Range whole() const { return whole_; }
  Index parts() const { return parts_; }

  /// An upper bound on the size of every part.
  Index longest() const { return ceil_div(grains_, parts_) * grain_; }

  Range operator[](Index part) const {
    return parts_ == 1 ? whole_ : Range{start(part), std::min(start(part + 1), whole_.end)};
  }

private:
  Partition(Range whole, Index grain, Index grains, Index parts)
      : whole_(whole), grain_(grain), grains_(grains), parts_(parts) {}

  Index start(Index part) const { return whole_.begin + grains_ * part / parts_ * grain_; }

  Range whole_;
  Index grain_;
  Index grains_;
  Index parts_;
};

} // namespace tilemul::detail::cpu
