#pragma once

#include <app/io/array.hpp>
#include <app/io/read_options.hpp>
#include <app/io/reader.hpp>

namespace tilemul::app::io {

/// Reads .npy, Matrix Market or delimited text, gzipped or not, whatever the name says.
/// Throws InputError for what it cannot read, and EnvironmentError if memory is short.
Array read_array(Reader input, ReadOptions const &options, Notes &notes);

} // namespace tilemul::app::io
