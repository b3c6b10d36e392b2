#pragma once

#include <app/io/array.hpp>
#include <app/io/read_options.hpp>
#include <app/io/reader.hpp>

namespace tilemul::app::io {

/// Maps the file into memory if its entries need no conversion. Booleans become u8, and halves f32.
Array read_npy(Reader &input, Notes &notes);

/// What precedes the array's storage in its .npy file.
std::string npy_header_of(Array const &array);

} // namespace tilemul::app::io
