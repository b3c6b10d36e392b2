#pragma once

#include <app/io/read_options.hpp>

#include <string>

namespace tilemul::fuzz {

/// Aborts unless the file is refused in one line, or gives a matrix that survives being written
/// and read again; and unless the outcome is the same wherever its blocks of text end.
void check_matrix_file(std::string const &bytes, app::io::ReadOptions options = {});

} // namespace tilemul::fuzz
