#pragma once

// Where a table's numbers are: below its titles and header, and beside its index column.

#include <app/io/read_options.hpp>
#include <app/io/table/sample.hpp>

namespace tilemul::app::io {

struct TableLayout {
  char delimiter = ',';
  std::size_t first_row = 0;   // among the sample's lines
  Index width = 0;             // with the index column
  std::int64_t model_line = 0; // the number of a line that has this width
  bool has_header = false;
  bool has_index = false;
};

/// Notes all that it skips, and throws an InputError that names a flag where it would have to
/// guess.
TableLayout find_layout(Reader const &input, std::vector<LineProfile> const &lines, char delimiter,
                        ReadOptions const &options, Notes &notes);

} // namespace tilemul::app::io
