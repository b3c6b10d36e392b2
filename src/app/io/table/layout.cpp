#include <app/io/table/layout.hpp>

#include <app/io/table/survey.hpp>

#include <fmt/core.h>

#include <map>

namespace tilemul::app::io {
namespace {

/// Finds the width whose lines hold the most numbers, preferring valid rows, and its first line.
LineProfile const *typical_row(std::vector<LineProfile> const &lines) {
  std::map<Index, std::pair<Index, Index>> numbers_by_width;
  for (LineProfile const &line : lines) {
    auto &[in_rows, in_others] = numbers_by_width[line.width];
    (line.could_be_row() ? in_rows : in_others) += line.all.numbers;
  }
  LineProfile const *typical = nullptr;
  for (LineProfile const &line : lines)
    if (line.all.numbers > 0 &&
        (typical == nullptr || numbers_by_width[line.width] > numbers_by_width[typical->width]))
      typical = &line;
  return typical;
}

/// A header of numbers over an empty corner does not count against it.
bool rows_have_names(std::vector<LineProfile> const &lines, Index width) {
  Index named = 0;
  for (LineProfile const &line : lines) {
    if (line.width != width || line.rest.numbers == 0)
      continue;
    if (line.first_kind == Kind::number || line.first_kind == Kind::other)
      return false;
    named += line.first_kind == Kind::name;
  }
  return named > 0;
}

/// Empty cells at the end of every row are only trailing delimiters, unless the header names them.
void settle_width(Survey &survey) {
  TableLayout &layout = survey.layout;
  LineProfile const &row = survey.lines[layout.first_row];
  if (row.padded_width <= layout.width || row.width != layout.width)
    return;
  for (LineProfile const *const header : survey.headers)
    if (header->width > layout.width && header->width <= row.padded_width) {
      layout.width = header->width;
      layout.model_line = header->number;
    }
  if (survey.headers.empty())
    survey.notes.push_back(fmt::format("ignored the empty cells after column {}", layout.width));
}

} // namespace

Body::Body(std::vector<LineProfile> const &lines, std::size_t first_row) {
  for (std::size_t at = first_row; at < lines.size(); ++at) {
    if (lines[at].width == 0)
      continue;
    ++rows;
    first_column.add(lines[at].first, lines[at].first_kind);
    other_columns.add(lines[at].rest);
  }
}

TableLayout find_layout(Reader const &input, std::vector<LineProfile> const &lines, char delimiter,
                        ReadOptions const &options, Notes &notes) {
  if (lines.empty())
    input.fail("has only blank lines and comments; expected rows of numbers");
  LineProfile const *const typical = typical_row(lines);
  if (typical == nullptr)
    input.fail_at_line(lines.back().number,
                       "expected a row of numbers by now, not " + excerpt(lines.back().text));

  Survey survey{input, lines, options, notes, {delimiter, 0, typical->width, typical->number},
                false, {},    nullptr};
  survey.rows_have_names = rows_have_names(lines, typical->width);
  find_header(survey);
  if (survey.layout.first_row == lines.size())
    input.fail_at_line(lines.back().number, "expected rows of numbers below this header");
  survey.layout.has_header = !survey.headers.empty();
  settle_width(survey);
  find_index_column(survey);
  return survey.layout;
}

} // namespace tilemul::app::io
