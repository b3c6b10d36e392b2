#pragma once

#include <app/io/growable.hpp>
#include <app/io/number.hpp>
#include <app/io/table/layout.hpp>

namespace tilemul::app::io {

/// Parses a table's rows, for Lines::parse_rest. It leaves out no row without saying so.
class RowParser {
public:
  struct Parsed {
    Growable<double> values;
    Labels names;
    // The first of each in the chunk.
    char const *comment = nullptr;
    char const *rounded_integer = nullptr;
    char const *gap_before_rows = nullptr; // a row with no values
    char const *gap_after_rows = nullptr;

    void clear();
    void add_gap(char const *line);
  };

  RowParser(Reader const &input, TableLayout const &layout, Notation notation,
            ReadOptions const &options, TableSample const &sample);

  char const *parse_line(char const *first, char const *last, Parsed &parsed) const;
  void add(Parsed const &parsed, Chunk const &chunk);
  Array finish(Notes &notes);

private:
  char const *parse_plain_row(char const *at, char const *last, double *values) const;
  char const *after_row_name(char const *first, char const *last, Cell &name) const;
  /// False for a line with no values.
  bool parse_any_row(std::string_view line, double *values, Parsed &parsed) const;
  /// For a line that is no plain row. False if it is no row at all. It is kept out of line, which
  /// saves time on each plain row.
  [[gnu::noinline]] bool parse_other_line(std::string_view line, double *values,
                                          Parsed &parsed) const;
  char const *header_advice(std::string_view line) const;
  std::string missing_row() const;
  std::string problem_with(Cell const &cell, Index column, std::string_view line) const;

  Reader const &input_;
  TableLayout layout_;
  Notation notation_;
  bool checks_for_totals_;
  bool blank_is_missing_; // as a spreadsheet writes an empty cell of a single column
  std::string first_row_;
  OctaveVariable variable_;
  Index columns_;          // without the index
  std::size_t file_bytes_; // 0 if unknown

  Growable<double> values_;
  Labels names_;
  std::int64_t comment_line_ = 0;
  std::int64_t rounded_line_ = 0;
  std::int64_t gap_line_ = 0;
};

} // namespace tilemul::app::io
