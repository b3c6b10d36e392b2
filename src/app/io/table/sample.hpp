#pragma once

// The first lines of a table, from which its form is worked out.

#include <app/io/array.hpp>
#include <app/io/column_numbers.hpp>
#include <app/io/lines.hpp>
#include <app/io/table/cells.hpp>
#include <app/io/table/octave.hpp>

#include <optional>
#include <vector>

namespace tilemul::app::io {

/// A line that is neither blank nor a comment.
struct SampleLine {
  std::string_view text;
  std::int64_t number;
  bool blank_follows = false;
  bool comment_follows = false;
};

struct TableSample {
  std::vector<SampleLine> lines;
  std::optional<char> declared_delimiter; // by Excel's "sep=;"
  OctaveVariable variable;
};

/// Leaves its lines ahead, but drops most of any long run of blank lines and comments. Valid until
/// the lines are next used.
TableSample take_sample(Lines &lines);

enum class Kind { empty, missing, number, name, other };

/// How many cells of each kind there are.
struct CellCounts {
  Index numbers = 0;
  Index words = 0; // names, and other text
  Index marked_missing = 0;
  Index empty = 0;
  Index quoted = 0;
  Index plain_integers = 0;
  Index wholes_with_point = 0; // such as 4.0
  ColumnNumbers sequence;

  void add(Cell const &cell, Kind kind);
  /// Leaves the sequence alone.
  void add(CellCounts const &other);
};

/// A line as one delimiter cuts it, without the empty cells at its end.
struct LineProfile : SampleLine {
  LineProfile(SampleLine const &line, char delimiter);

  Index width = 0;
  Index padded_width = 0; // with those empty cells
  Cell first;
  Kind first_kind = Kind::empty;
  CellCounts all;
  CellCounts rest; // all but the first

  /// Numbers and gaps, perhaps after a name.
  bool could_be_row() const { return all.numbers > 0 && rest.words == 0; }
};

std::vector<LineProfile> profile(TableSample const &sample, char delimiter);

} // namespace tilemul::app::io
