#pragma once

#include <app/io/array.hpp>
#include <app/io/lines.hpp>
#include <app/io/read_options.hpp>

namespace tilemul::app::io {

/// Delimited text as a matrix of f64. The form is worked out from the first lines, and all the
/// others must keep to it.
Array read_table(Lines &lines, ReadOptions const &options, Notes &notes);

} // namespace tilemul::app::io
