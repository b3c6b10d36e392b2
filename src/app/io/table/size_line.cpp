// Many programs write a matrix's shape above it: its rows and columns, or one number for a square
// matrix or a vector.

#include <app/io/number.hpp>
#include <app/io/table/survey.hpp>

#include <fmt/core.h>

namespace tilemul::app::io {
namespace {

using Use = SizeLine::Use;

/// The line's one or two positive integers; none if it has anything else.
std::vector<Index> sizes_in(LineProfile const &line, char delimiter) {
  if (line.width > 2 || line.all.plain_integers < line.width)
    return {};
  std::vector<Index> sizes;
  Cells cells(line.text, delimiter);
  for (Cell cell; cells.next(cell) && !cell.text.empty();)
    sizes.push_back(parse_plain_integer(cell.text).value_or(0));
  return std::all_of(sizes.begin(), sizes.end(), [](Index size) { return size > 0; })
             ? sizes
             : std::vector<Index>{};
}

/// Armadillo always writes the shape below its banner.
bool is_armadillo_banner(LineProfile const &line) {
  return line.text.substr(0, 13) == "ARMA_MAT_TXT_";
}

/// With --header yes. R's header is one cell short if the rows have an index, and neither a size
/// line nor a title above one may pass for that.
std::optional<Use> use_of_header(Survey const &survey, Body const &below, Index rows) {
  std::size_t const at = survey.layout.first_row;
  Index const short_width = survey.lines[at + 1].width - 1;
  bool const is_short = survey.lines[at].width == short_width && !survey.options.index_column;
  bool const title_is_short = at > 0 && survey.lines[at - 1].width == short_width;
  if (is_short && below.rows > 1 && below.first_column.sequence.counts())
    return Use::header;
  // The sample of a long file has fewer rows than the file.
  if (below.rows == rows || (below.rows < rows && (is_short || title_is_short)))
    return Use::skipped;
  return std::nullopt;
}

/// How to take a line that has the rows' width in it. None if it is nothing special.
std::optional<Use> use_of(Survey const &survey, Index rows) {
  std::size_t const at = survey.layout.first_row;
  LineProfile const &line = survey.lines[at];
  Index const width = survey.lines[at + 1].width;
  ReadOptions const &options = survey.options;
  if (at > 0 && is_armadillo_banner(survey.lines[at - 1]))
    return Use::skipped;

  bool const could_be_row = line.width == width;
  bool const has_gaps =
      line.width < width && line.padded_width >= survey.lines[at + 1].padded_width;
  bool const may_have_decimal_comma = survey.layout.delimiter == ',' && line.width > width;
  bool const fits_by_chance = could_be_row && rows < (width == 1 ? 3 : 2); // as in 1 2 above 3 4
  bool const is_settled = could_be_row && (options.header == false || options.index_column == true);
  if (has_gaps || may_have_decimal_comma || fits_by_chance || is_settled)
    return std::nullopt;

  Body below(survey.lines, at + 1);
  if (options.header == true && survey.headers.empty())
    return use_of_header(survey, below, rows);
  if (!could_be_row)
    return Use::skipped;
  // A column of integers starts with its own length by chance too often to refuse.
  bool const stands_out =
      width == 2 || below.first_column.plain_integers < below.first_column.numbers;
  return stands_out && !options.header ? Use::doubtful_row : Use::row;
}

} // namespace

void find_size_line(Survey &survey) {
  TableLayout &layout = survey.layout;
  if (layout.first_row + 1 >= survey.lines.size())
    return;
  LineProfile const &line = survey.lines[layout.first_row];
  LineProfile const &row = survey.lines[layout.first_row + 1];
  std::vector<Index> const sizes = sizes_in(line, layout.delimiter);
  bool const is_quoted_as_header = line.all.quoted > 0 && row.all.quoted < row.width;
  if (sizes.empty() || is_quoted_as_header || survey.rows_have_names)
    return;

  bool const is_lone = sizes.size() == 1;
  std::optional<Use> use;
  Index rows = sizes.front();
  Index width = row.width;
  if (sizes.back() == row.width || (is_lone && row.width == 1)) {
    use = use_of(survey, rows);
  } else if (sizes.back() == row.padded_width && line.padded_width < row.padded_width &&
             Body(survey.lines, layout.first_row + 1).rows == rows && !survey.options.header) {
    use = Use::skipped;
    width = row.padded_width; // so the empty cells at the rows' ends are missing values
  } else if (line.width + 1 == row.width && (is_lone || rows == row.width) &&
             !survey.options.index_column) { // the rows alone, or the columns first
    use = Use::header;
    rows = sizes.back();
  }
  if (use)
    layout.size_line = {*use, line.number, excerpt(line.text), rows};
  if (use == Use::skipped) {
    layout.width = width;
    layout.model_line = row.number;
    ++layout.first_row;
  }
}

void check_size_line(Reader const &input, TableLayout const &layout, Index rows, Notes &notes) {
  if (!layout.size_line)
    return;
  auto const &[use, number, quoted, promised] = *layout.size_line;
  switch (use) {
  case Use::skipped:
    if (rows != promised)
      input.fail_at_line(number,
                         fmt::format("{} gives the shape, so expected {} rows below it, not {}",
                                     quoted, promised, rows));
    return;
  case Use::header:
    if (layout.has_index && rows == promised)
      input.fail_at_line(number, quoted + " may give the shape, or name the columns beside an "
                                          "index: pass --index-column no or --index-column yes");
    return;
  case Use::row:
  case Use::doubtful_row:
    if (layout.has_index || rows - 1 != promised)
      return;
    if (use == Use::doubtful_row)
      input.fail_at_line(number,
                         quoted + " may give the shape, or be a row: " +
                             (layout.has_header ? "remove it, or pass --header yes to keep it"
                                                : "pass --header yes to skip it, or --header no"));
    notes.push_back(fmt::format("read line {} as a row; if {} gives the shape, {}", number, quoted,
                                layout.has_header ? "remove it" : "pass --header yes"));
  }
}

} // namespace tilemul::app::io
