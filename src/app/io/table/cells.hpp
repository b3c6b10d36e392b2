#pragma once

// A line of delimited text, cut into cells.

#include <string_view>

namespace tilemul::app::io {

/// The delimiter that stands for any run of spaces and tabs.
inline constexpr char whitespace = ' ';

struct Cell {
  std::string_view text; // without its quotes and the blanks round it
  bool is_quoted = false;
};

class Cells {
public:
  Cells(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter) {}

  /// False at the end of the line, or at a comment.
  bool next(Cell &cell);
  /// Where the next cell starts, or the line ends.
  char const *position() const { return rest_.data(); }

private:
  bool is_delimiter(char letter) const;
  void skip_padding();
  bool starts_comment(std::size_t at) const;
  bool take_quoted(Cell &cell);

  std::string_view rest_;
  char delimiter_;
  bool is_first_ = true;
  bool is_done_ = false;
};

/// Without the spaces and tabs round it.
std::string_view trimmed(std::string_view text);
/// A code fence, or a line that starts with '#' but not with a spreadsheet's error, such as #N/A.
bool is_comment_line(std::string_view line);

/// NA, null, #DIV/0! and the like.
bool marks_missing_value(std::string_view text);
/// A word or a date, as opposed to a number that went wrong, such as 12kg or $5.
bool is_name(std::string_view text);

} // namespace tilemul::app::io
