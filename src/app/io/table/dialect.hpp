#pragma once

// A table's delimiter and decimal mark.

#include <app/io/number.hpp>
#include <app/io/table/layout.hpp>

namespace tilemul::app::io {

/// The delimiter that cuts the most lines into rows of numbers.
char find_delimiter(TableSample const &sample, ReadOptions const &options);

/// Throws an InputError that names --decimal if the rows can be read in two ways.
Notation find_notation(Reader const &input, TableSample const &sample, TableLayout const &layout,
                       ReadOptions const &options, Notes &notes);

/// A column of 1,5 looks like two columns of integers. Throws or adds a note if that is likely.
void check_for_decimal_commas(Reader const &input, std::vector<LineProfile> const &lines,
                              Notes &notes);

} // namespace tilemul::app::io
