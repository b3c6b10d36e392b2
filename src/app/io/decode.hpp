#pragma once

#include <app/io/reader.hpp>

namespace tilemul::app::io {

/// The input as it is, or what it holds if it is gzipped.
Reader decompressed(Reader input);

/// The input as UTF-8 or another superset of ASCII, with no byte-order mark.
Reader as_narrow_text(Reader input);

} // namespace tilemul::app::io
