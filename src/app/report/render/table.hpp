#pragma once

// A table of plain text, which the terminal, Markdown and HTML each lay out in their own way.

#include <string>
#include <vector>

namespace tilemul::app {

struct Column {
  std::string name;
  bool numeric = false; // aligned to the right
};

inline Column words(std::string name) { return {std::move(name), false}; }
inline Column numbers(std::string name) { return {std::move(name), true}; }

struct Table {
  std::string title;
  std::vector<Column> columns{}; // none for rows of a name and a value
  std::vector<std::vector<std::string>> rows{};
  std::vector<std::string> notes{};

  /// Leaves out the columns in which every cell is empty.
  void drop_empty_columns();
};

/// In aligned columns, with a dash for an empty cell.
std::string to_text(Table const &table);
/// To standard output at once, with a blank line after it.
void print(Table const &table);

} // namespace tilemul::app
