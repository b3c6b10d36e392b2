#pragma once

// What the search for a table's layout knows so far. header.cpp, size_line.cpp and
// index_column.cpp each add to it.

#include <app/io/table/layout.hpp>

namespace tilemul::app::io {

/// The sampled rows from some line on.
struct Body {
  Body(std::vector<LineProfile> const &lines, std::size_t first_row);

  Index rows = 0;
  CellCounts first_column;
  CellCounts other_columns;
};

struct Survey {
  Reader const &input;
  std::vector<LineProfile> const &lines;
  ReadOptions const &options;
  Notes &notes;

  TableLayout layout;
  bool rows_have_names = false;
  std::vector<LineProfile const *> headers; // the skipped lines that name every column
  /// The skipped line just above the rows, if it has a name for every column but one, as R's has.
  LineProfile const *short_header = nullptr;
};

/// Sets first_row, headers and short_header.
void find_header(Survey &survey);
/// Sets size_line if the line at first_row may be one. If it surely is, moves first_row past it.
void find_size_line(Survey &survey);
/// Sets has_index.
void find_index_column(Survey &survey);

} // namespace tilemul::app::io
