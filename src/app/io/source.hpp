#pragma once

// Where bytes come from: a file, or a decoder on top of another source.

#include <app/io/storage.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace tilemul::app::io {

/// Takes the fraction of the work that is done. May be empty.
using OnProgress = std::function<void(double)>;

class Source {
public:
  virtual ~Source() = default;

  /// Reads at least one byte and at most `bytes`; none only at the end.
  virtual std::size_t read(char *to, std::size_t bytes) = 0;
  /// How many bytes there are in all, if that is known beforehand.
  virtual std::optional<std::size_t> size() const { return std::nullopt; }
  /// Maps a range of the bytes into memory; empty if this source cannot be mapped.
  virtual Storage map(std::size_t /*offset*/, std::size_t /*bytes*/) { return {}; }
};

/// `path` is "-" for standard input.
std::unique_ptr<Source> open_file(std::string const &path, OnProgress on_progress = {});

} // namespace tilemul::app::io
