#pragma once

// Where a table's numbers are: below its titles and header, and beside its index column.

#include <app/io/read_options.hpp>
#include <app/io/table/sample.hpp>

namespace tilemul::app::io {

/// A line of one or two integers, such as "100 3", that may give the shape of the rows below it.
struct SizeLine {
  enum class Use {
    skipped,      // as the shape
    row,          // like the others
    doubtful_row, // unlike the others
    header        // of all columns but the first, which is therefore an index
  };
  Use use;
  std::int64_t number;
  std::string quoted;
  Index rows;
};

struct TableLayout {
  char delimiter = ',';
  std::size_t first_row = 0;   // among the sample's lines
  Index width = 0;             // with the index column
  std::int64_t model_line = 0; // the number of a line that has this width
  bool has_header = false;
  bool has_index = false;
  std::optional<SizeLine> size_line = {};

  bool skips_size_line() const { return size_line && size_line->use == SizeLine::Use::skipped; }
};

/// Notes all that it skips, and throws an InputError that names a flag where it would have to
/// guess.
TableLayout find_layout(Reader const &input, std::vector<LineProfile> const &lines, char delimiter,
                        ReadOptions const &options, Notes &notes);

/// Only the number of rows, which is known last, shows whether a line gives the shape. Throws an
/// InputError if a skipped line does not, or if one that was put to another use may.
void check_size_line(Reader const &input, TableLayout const &layout, Index rows, Notes &notes);

} // namespace tilemul::app::io
