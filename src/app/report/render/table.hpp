#pragma once

// A table of plain text, which the terminal, Markdown and HTML each lay out in their own way.

#include <string>
#include <vector>

namespace tilemul::app {

struct Column {
  std::string name;
  bool numeric = false;   // aligned to the right
  bool is_detail = false; // the terminal shows it only with --wide
};

inline Column words(std::string name) { return {std::move(name), false}; }
inline Column numbers(std::string name) { return {std::move(name), true}; }
inline Column details(std::string name) { return {std::move(name), true, true}; }

struct Table {
  std::string title;
  std::vector<Column> columns{}; // none for rows of a name and a value
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};

  /// Leaves out the columns in which every cell is empty.
  void drop_empty_columns();
};

inline constexpr std::size_t terminal_width = 100;

/// In aligned columns, with a dash for an empty cell. Unless it is `wide`, it has no details, and
/// its text wraps at spaces to fit terminal_width.
std::string to_text(Table table, bool wide = false);
/// To standard output at once, with a blank line after it.
void print(Table const &table, bool wide = false);

} // namespace tilemul::app
