// Whether the first column names the rows, as pandas and R write it.

#include <app/io/table/survey.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

namespace tilemul::app::io {
namespace {

/// The column names that pandas and R give an index after saving and loading it again.
bool is_lost_index_name(std::string_view name) { return name == "Unnamed: 0" || name == "...1"; }

bool suggests_index(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{"index", "idx", "id", "row", "no", "nr", "#"};
  return name == "X" || std::count(names.begin(), names.end(), lower_case(name)) > 0;
}

bool is_surely_index(Survey const &survey, Body const &body) {
  auto const has_no_name = [](LineProfile const *header) {
    return header->first_kind == Kind::empty || is_lost_index_name(header->first.text);
  };
  if (survey.rows_have_names ||
      (!survey.headers.empty() &&
       std::all_of(survey.headers.begin(), survey.headers.end(), has_no_name)))
    return true;
  CellCounts const &first = body.first_column;
  bool const counts = first.sequence.counts();
  if (counts && body.rows > 1 &&
      std::any_of(survey.headers.begin(), survey.headers.end(), has_no_name))
    return true;
  if (first.quoted == body.rows && first.plain_integers == body.rows &&
      body.other_columns.quoted == 0)
    return true;
  if (LineProfile const *const header = survey.short_header) // R's own names, or pandas'
    return header->all.words == 0 ||
           (counts && (header->first.text == "V1" || header->first.text == "X1"));
  return counts && !survey.headers.empty() && survey.headers.back()->first.text == "index";
}

/// A column of integers may be an index or data.
void question_first_column(Survey const &survey, Body const &body) {
  CellCounts const &first = body.first_column;
  CellCounts const &others = body.other_columns;
  if (body.rows < 2 || first.plain_integers < body.rows)
    return;
  bool const from_zero = first.sequence.count_from_zero();
  bool const has_header = !survey.headers.empty();
  bool const beside_floats = others.plain_integers == 0;
  if (!first.sequence.counts()) {
    if (beside_floats && !has_header)
      survey.notes.emplace_back("read column 1, the only one of integers, as data; if it is an "
                                "index, pass --index-column yes");
    return;
  }

  char const *const counts = from_zero ? "0, 1, 2" : "1, 2, 3";
  if (has_header ? suggests_index(survey.headers.back()->first.text)
                 : survey.short_header != nullptr || (from_zero && beside_floats))
    survey.input.fail_at_line(survey.lines[survey.layout.first_row].number,
                              fmt::format("column 1 counts {}, and may be an index or data: pass "
                                          "--index-column yes or --index-column no",
                                          counts));
  if (from_zero || has_header || others.plain_integers < others.numbers || body.rows > 3)
    survey.notes.push_back(fmt::format(
        "read column 1, which counts {}, as data; if it is an index, pass --index-column yes",
        counts));
}

} // namespace

void find_index_column(Survey &survey) {
  TableLayout &layout = survey.layout;
  LineProfile const &row = survey.lines[layout.first_row];
  if (survey.options.index_column) {
    layout.has_index = *survey.options.index_column;
  } else if (layout.width > 1 && !layout.skips_size_line()) { // which counts every column
    Body const body(survey.lines, layout.first_row);
    layout.has_index = is_surely_index(survey, body);
    if (!layout.has_index)
      question_first_column(survey, body);
  }
  if (!layout.has_index)
    return;
  if (layout.width == 1)
    survey.input.fail_at_line(row.number, "expected numbers beside the index column");
  survey.notes.push_back("skipped column 1 as an index: it starts with " + excerpt(row.first.text));
}

} // namespace tilemul::app::io
