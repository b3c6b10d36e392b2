#pragma once

#include <app/io/array.hpp>
#include <app/io/lines.hpp>

namespace tilemul::app::io {

/// A Matrix Market file as a dense matrix: of f64 if it is real, else of i64.
Array read_mtx(Lines &lines);

} // namespace tilemul::app::io
