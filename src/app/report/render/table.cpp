#include <app/report/render/table.hpp>

#include <app/support/text.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace tilemul::app {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t gap = 2; // between columns

/// UTF-8's continuation bytes take no room.
std::size_t width_of(std::string const &text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// The lines of the text. A word that is too long gets one of its own.
std::vector<std::string> wrap(std::string const &text, std::size_t room) {
  std::vector<std::string> lines;
  for (std::string const &word : split(text, ' ')) {
    if (lines.empty() || width_of(lines.back()) + 1 + width_of(word) > room)
      lines.push_back(word);
    else
      lines.back() += ' ' + word;
  }
  return lines;
}

/// Lines after the first are indented.
std::string paragraph(std::string const &text, bool wide) {
  return join(wrap(one_line(text), wide ? text.size() : terminal_width - 2), "\n  ") + '\n';
}

template <class Test>
void drop_columns(Table &table, Test const &test) {
  for (std::size_t at = table.columns.size(); at-- > 0;) {
    if (!test(at))
      continue;
    table.columns.erase(table.columns.begin() + at);
    for (Row &row : table.rows)
      row.erase(row.begin() + at);
  }
}

/// Narrows the columns that have the most to give, until the table fits or no more words can wrap.
std::vector<std::size_t> column_widths(std::vector<Row> const &rows, bool wide) {
  std::size_t const columns = rows.empty() ? 0 : rows.front().size();
  std::vector<std::size_t> widths(columns);
  std::vector<std::size_t> longest_words(columns);
  for (Row const &row : rows)
    for (std::size_t at = 0; at < columns; ++at) {
      widths[at] = std::max(widths[at], width_of(row[at]));
      for (std::string const &word : split(row[at], ' '))
        longest_words[at] = std::max(longest_words[at], width_of(word));
    }
  auto const slack = [&](std::size_t at) { return widths[at] - longest_words[at]; };
  std::size_t total = std::accumulate(widths.begin(), widths.end(), gap * columns);
  for (; !wide && total > terminal_width + gap; --total) {
    std::size_t roomiest = 0;
    for (std::size_t at = 0; at < columns; ++at)
      roomiest = slack(at) > slack(roomiest) ? at : roomiest;
    if (slack(roomiest) == 0)
      break;
    --widths[roomiest];
  }
  return widths;
}

std::string lay_out(Row const &row, std::vector<Column> const &columns,
                    std::vector<std::size_t> const &widths) {
  std::vector<std::vector<std::string>> cells;
  std::size_t height = 0;
  for (std::size_t at = 0; at < row.size(); ++at)
    height = std::max(height, cells.emplace_back(wrap(row[at], widths[at])).size());
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      std::string const part = line < cells[at].size() ? cells[at][line] : "";
      std::string const padding(widths[at] - width_of(part), ' ');
      bool const numeric = !columns.empty() && columns[at].numeric;
      text += (numeric ? padding + part : part + padding) + std::string(gap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

} // namespace

void Table::drop_empty_columns() {
  drop_columns(*this, [&](std::size_t at) {
    return std::all_of(rows.begin(), rows.end(), [&](Row const &row) { return row[at].empty(); });
  });
}

std::string to_text(Table table, bool wide) {
  drop_columns(table, [&](std::size_t at) { return !wide && table.columns[at].is_detail; });
  std::vector<Row> &rows = table.rows;
  if (!table.columns.empty()) {
    rows.emplace(rows.begin());
    for (Column const &column : table.columns)
      rows.front().push_back(column.name);
  }
  for (Row &row : rows)
    for (std::string &cell : row)
      cell = cell.empty() ? "-" : one_line(cell);

  std::vector<std::size_t> const widths = column_widths(rows, wide);
  std::string text = table.title.empty() ? "" : paragraph(table.title, wide);
  for (Row const &row : rows)
    text += lay_out(row, table.columns, widths);
  for (std::string const &note : table.notes)
    text += paragraph(note, wide);
  return text;
}

void print(Table const &table, bool wide) {
  std::puts(to_text(table, wide).c_str());
  std::fflush(stdout);
}

} // namespace tilemul::app
