#include <app/report/render/table.hpp>

#include <app/support/text.hpp>

#include <algorithm>
#include <cstdio>

namespace tilemul::app {
namespace {

/// UTF-8's continuation bytes take no room.
std::size_t width_of(std::string const &text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace

void Table::drop_empty_columns() {
  for (std::size_t at = columns.size(); at-- > 0;) {
    if (!std::all_of(rows.begin(), rows.end(), [&](auto const &row) { return row[at].empty(); }))
      continue;
    columns.erase(columns.begin() + at);
    for (auto &row : rows)
      row.erase(row.begin() + at);
  }
}

std::string to_text(Table const &table) {
  std::vector<std::vector<std::string>> lines = table.rows;
  if (!table.columns.empty()) {
    lines.emplace(lines.begin());
    for (Column const &column : table.columns)
      lines.front().push_back(column.name);
  }
  std::vector<std::size_t> widths(lines.empty() ? 0 : lines.front().size());
  for (auto &line : lines)
    for (std::size_t at = 0; at < line.size(); ++at) {
      line[at] = line[at].empty() ? "-" : one_line(line[at]);
      widths[at] = std::max(widths[at], width_of(line[at]));
    }

  std::string text = table.title.empty() ? "" : one_line(table.title) + '\n';
  for (auto const &line : lines) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      std::string const padding(widths[at] - width_of(line[at]), ' ');
      bool const numeric = !table.columns.empty() && table.columns[at].numeric;
      text += (numeric ? padding + line[at] : line[at] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  for (std::string const &note : table.notes)
    text += one_line(note) + '\n';
  return text;
}

void print(Table const &table) {
  std::puts(to_text(table).c_str());
  std::fflush(stdout);
}

} // namespace tilemul::app
