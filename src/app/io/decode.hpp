#pragma once

#include <app/io/input.hpp>

namespace tilemul::app::io {

/// The input as it is, or what it holds if it is gzipped.
Input decompressed(Input input);

/// The input as UTF-8 or another superset of ASCII, with no byte-order mark.
Input as_narrow_text(Input input);

} // namespace tilemul::app::io
