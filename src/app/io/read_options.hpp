#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tilemul::app::io {

/// What the user says about delimited text. What is not said is worked out from the file.
struct ReadOptions {
  std::optional<char> delimiter; // a space stands for any run of spaces and tabs
  std::optional<char> decimal;
  std::optional<bool> header;
  std::optional<bool> index_column;

  /// How much text a thread takes at a time: with its values, it stays in the L2 cache.
  std::size_t chunk_bytes = 1 << 19;
};

/// What a reader skipped or assumed, for the user to check.
using Notes = std::vector<std::string>;

} // namespace tilemul::app::io
