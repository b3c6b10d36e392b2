#pragma once

#include <tilemul/core/index.hpp>

#include <algorithm>

namespace tilemul::detail::cpu {

/// The indices from begin up to end.
struct Range {
  Index begin;
  Index end;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
};

inline Range intersect(Range x, Range y) {
  return {std::max(x.begin, y.begin), std::min(x.end, y.end)};
}

/// A range cut into nearly equal parts, at multiples of `grain` from its start.
class Cut {
public:
  /// Into `parts`, or fewer if there are not so many grains.
  static Cut into(Index parts, Range whole, Index grain = 1) {
    Index const grains = ceil_div(whole.size(), grain);
    return {whole, grain, grains, std::min(parts, grains)};
  }

  /// Into as few parts as keep each within `limit`, or within one grain.
  static Cut within(Index limit, Range whole, Index grain = 1) {
    if (whole.size() <= limit) // small products have no time for divisions
      return {whole, whole.size(), 1, 1};
    return into(ceil_div(whole.size(), std::max(limit - limit % grain, grain)), whole, grain);
  }

  Range whole() const { return whole_; }
  Index parts() const { return parts_; }

  /// No part is longer.
  Index longest() const { return ceil_div(grains_, parts_) * grain_; }

  Range operator[](Index part) const {
    return parts_ == 1 ? whole_ : Range{start(part), std::min(start(part + 1), whole_.end)};
  }

private:
  Cut(Range whole, Index grain, Index grains, Index parts)
      : whole_(whole), grain_(grain), grains_(grains), parts_(parts) {}

  Index start(Index part) const { return whole_.begin + grains_ * part / parts_ * grain_; }

  Range whole_;
  Index grain_;
  Index grains_;
  Index parts_;
};

} // namespace tilemul::detail::cpu
