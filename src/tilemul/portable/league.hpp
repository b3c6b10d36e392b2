#pragma once

#include <tilemul/core/errors.hpp>
#include <tilemul/core/tile_grid.hpp>

#include <limits>

namespace tilemul::detail::portable {

/// One team per tile. TeamPolicy counts teams in an int.
inline int league_size(TileGrid const &grid) {
  constexpr int limit = std::numeric_limits<int>::max();
  if (grid.count() > limit)
    reject("tile ", grid.edge(), " gives ", grid.count(), " teams; the limit is ", limit);
  return static_cast<int>(grid.count());
}

} // namespace tilemul::detail::portable
