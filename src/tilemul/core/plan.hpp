#pragma once

#include <tilemul/core/index.hpp>

#include <string>
#include <string_view>

namespace tilemul::detail {

/// How a call is carried out.
struct Plan {
  std::string_view path; // a literal, such as "blocked", "avx512" or "dmma"
  int tile = 0;          // the edge of the tiles of C, where they are square
  int block_rows = 0;    // the register block, where there is one to choose
  int block_cols = 0;
  int splits = 1;        // the parts that k is cut into
  Index split_tiles = 0; // how many tiles are cut so, counted from the last
};

/// Such as "blocked, tile 128, block 8x8".
std::string to_string(Plan const &plan);

} // namespace tilemul::detail
