#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilemul {

/// How a call was carried out. The choices may differ between machines and versions.
struct Plan {
  /// The code that ran, such as "blocked", "avx512" or "dmma". It names a string literal.
  std::string_view path;
  /// The edge of the tiles of C, or 0 if the path has no square tiles.
  int tile = 0;
  /// The register block, or 0 by 0 if the path has none to choose.
  int block_rows = 0;
  int block_cols = 0;
  /// The number of parts that k was cut into (split-k).
  int splits = 1;
  /// On a GPU, only this many tiles at the end are cut along k.
  std::int64_t split_tiles = 0;
  /// For Kernel::split: the share of the work, from 0 to 1, whose data its guard left to dmma.
  double fallback_share = 0;
};

/// Such as "blocked, tile 128, block 8x8".
std::string to_string(Plan const &plan);

} // namespace tilemul
