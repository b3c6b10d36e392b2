// Finds the titles and headers above the rows. A damaged first row must not be skipped as one,
// so a doubtful line counts as a row, and the row parser reports it.

#include <app/io/number.hpp>
#include <app/io/table/survey.hpp>

#include <fmt/core.h>

namespace tilemul::app::io {
namespace {

bool is_row(Survey const &survey, LineProfile const &line) {
  return line.could_be_row() && line.width == survey.layout.width &&
         (line.first_kind == Kind::name) == survey.rows_have_names;
}

bool names_every_column(Survey const &survey, LineProfile const &line) {
  Index const width = survey.layout.width;
  bool const may_cover_empty_columns = survey.layout.delimiter != whitespace && line.width > width;
  return line.all.numbers == 0 && line.all.words > 0 &&
         (line.width == width || may_cover_empty_columns);
}

bool header_follows(Survey const &survey, std::size_t at) {
  for (; at < survey.lines.size() && !is_row(survey, survey.lines[at]); ++at)
    if (names_every_column(survey, survey.lines[at]))
      return true;
  return false;
}

bool is_text_above_rows(Survey const &survey, std::size_t at) {
  LineProfile const &line = survey.lines[at];
  Index const width = survey.layout.width;
  if (line.all.numbers > 0) { // such as "Exported,2024"
    if (is_row(survey, line) || line.all.words == 0)
      return false;
    bool const stands_apart = (line.width != width && line.all.numbers < width) ||
                              (line.blank_follows && line.all.numbers == 1);
    return header_follows(survey, at) ||
           (line.first_kind == Kind::name && !survey.rows_have_names && stands_apart);
  }

  CellCounts const &values = survey.rows_have_names ? line.rest : line.all;
  if (values.words == 0 && line.padded_width >= width) // a row of gaps, or "Title,,"
    return survey.headers.empty() && values.marked_missing == 0 && width > 1;
  if (width == 1 && line.width == 1 && !line.blank_follows) { // such as "12kg" or "about 12"
    std::string_view const text = line.first.text;
    return line.first_kind == Kind::name && !parse_number(text.substr(text.rfind(' ') + 1));
  }
  return true;
}

/// pandas names columns 0, 1, 2, and tables often have years there.
bool has_column_numbers(CellCounts const &cells) {
  return cells.sequence.count_from_zero() || cells.sequence.are_years();
}

/// Checks a first line that parses as a row, and throws or adds a note if it may be a header.
bool settles_as_header(Survey const &survey, LineProfile const &line, Body const &below) {
  CellCounts const &names = survey.rows_have_names ? line.rest : line.all;
  CellCounts values = below.other_columns;
  if (!survey.rows_have_names)
    values.add(below.first_column);
  bool const are_floats = values.plain_integers == 0;
  if (has_column_numbers(names)) {
    // A program that wrote 4.0 in the rows below would have written 0.0 here, if this were data.
    if (are_floats && values.wholes_with_point > 0 && names.numbers > 2)
      return true;
    if (are_floats || (names.numbers > 1 && survey.layout.delimiter != whitespace))
      survey.input.fail_at_line(line.number, excerpt(line.text) +
                                                 " may be a header that numbers the columns, or a "
                                                 "row: pass --header yes or --header no");
  }
  if (has_column_numbers(names) ||
      (are_floats && names.plain_integers == names.numbers && names.numbers > 1))
    survey.notes.push_back(fmt::format(
        "read line {} as a row; if it numbers the columns, pass --header yes", line.number));
  return false;
}

/// A line with numbers in it counts as a row unless it clearly differs from the rows below.
bool is_header_of_numbers(Survey const &survey, LineProfile const &line, Body const &below) {
  Index const width = survey.layout.width;
  bool const is_indexed =
      survey.rows_have_names || (below.rows > 1 && below.first_column.sequence.count_from_zero());
  bool const is_quoted_alone = line.all.quoted == line.width && width > 1 &&
                               below.other_columns.quoted == 0 &&
                               line.all.plain_integers == line.all.numbers;
  if (line.width == width - 1)
    return is_quoted_alone ||
           (has_column_numbers(line.all) &&
            (is_indexed || (width > 2 && below.other_columns.plain_integers == 0)));
  if (line.width != width)
    return false;
  if (is_quoted_alone)
    return true;
  if (line.first_kind == Kind::empty)
    return has_column_numbers(line.rest) || (is_indexed && line.rest.empty == 0);
  if (line.first_kind == Kind::name && !survey.rows_have_names)
    return width > 2 && has_column_numbers(line.rest);

  return survey.headers.empty() && settles_as_header(survey, line, below);
}

void note_skipped(Survey const &survey) {
  constexpr std::size_t most_quoted = 3;
  std::size_t const count = survey.layout.first_row;
  std::size_t const unquoted = count > most_quoted + 1 ? count - most_quoted : 0;
  if (unquoted > 0)
    survey.notes.push_back(fmt::format("skipped lines {} to {} as a title", survey.lines[0].number,
                                       survey.lines[unquoted - 1].number));
  for (std::size_t at = unquoted; at < count; ++at) {
    LineProfile const &line = survey.lines[at];
    bool const is_header = &line == survey.short_header ||
                           std::count(survey.headers.begin(), survey.headers.end(), &line) > 0;
    bool const is_shape = at + 1 == count && survey.layout.skips_size_line();
    survey.notes.push_back(fmt::format("skipped line {} as {}: {}", line.number,
                                       is_shape          ? "the shape"
                                       : is_header       ? "a header"
                                       : line.width == 0 ? "empty"
                                                         : "a title",
                                       excerpt(line.text)));
  }
}

} // namespace

void find_header(Survey &survey) {
  std::vector<LineProfile> const &lines = survey.lines;
  std::optional<bool> const told = survey.options.header;
  std::size_t &next = survey.layout.first_row;
  for (; next < lines.size() && is_text_above_rows(survey, next); ++next) {
    if (!names_every_column(survey, lines[next]))
      continue;
    if (told == false && lines[next].width == survey.layout.width)
      break;
    survey.headers.push_back(&lines[next]);
  }
  auto const is_short = [&](LineProfile const &line) {
    return line.padded_width == survey.layout.width - 1 && !line.blank_follows;
  };

  find_size_line(survey);
  if (survey.layout.skips_size_line())
    return note_skipped(survey);

  if (next < lines.size() && told != false) {
    bool const has_names = !survey.headers.empty() || (next > 0 && is_short(lines[next - 1]));
    Body const below(lines, next + 1);
    if (told ? !has_names : below.rows > 0 && is_header_of_numbers(survey, lines[next], below)) {
      if (!is_short(lines[next]))
        survey.headers.push_back(&lines[next]);
      ++next;
    }
  }
  if (next > 0 && survey.headers.empty() && is_short(lines[next - 1]))
    survey.short_header = &lines[next - 1];
  note_skipped(survey);
}

} // namespace tilemul::app::io
