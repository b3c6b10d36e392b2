#include <app/io/table/row_parser.hpp>

#include <fmt/core.h>

#include <cctype>
#include <cmath>

namespace tilemul::app::io {
namespace {

constexpr double largest_safe_integer = 0x1p53;
constexpr std::size_t remembered_length = 1000; // of a line, to recognise the first row

bool names_a_total(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"total", "totals", "grand total", "sum", "summe"};
  // This runs for every row, so it makes no copy in lower case.
  auto const is_same = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  return std::any_of(names.begin(), names.end(), [&](std::string_view total) {
    return std::equal(total.begin(), total.end(), name.begin(), name.end(), is_same);
  });
}

bool is_rounded_integer(std::string_view text, double value) {
  return std::fabs(value) >= largest_safe_integer &&
         text.find_first_not_of("-0123456789") == std::string_view::npos &&
         text != fmt::format("{:.0f}", value);
}

void keep_first(char const *&place, char const *candidate) {
  place = place != nullptr ? place : candidate;
}

} // namespace

void RowParser::Parsed::clear() {
  values.clear();
  names.clear();
  comment = rounded_integer = gap_before_rows = gap_after_rows = nullptr;
}

void RowParser::Parsed::add_gap(char const *line) {
  keep_first(values.size() == 0 ? gap_before_rows : gap_after_rows, line);
}

RowParser::RowParser(Reader const &input, TableLayout const &layout, Notation notation,
                     ReadOptions const &options, TableSample const &sample)
    : input_(input), layout_(layout), notation_(notation),
      checks_for_totals_(!options.index_column),
      blank_is_missing_(layout.width == 1 && options.delimiter != whitespace),
      first_row_(sample.lines[layout.first_row].text.substr(0, remembered_length)),
      variable_(sample.variable), columns_(layout.width - (layout.has_index ? 1 : 0)),
      file_bytes_(input.remaining() ? input.offset() + *input.remaining() : 0),
      values_(input.name()) {}

/// Nearly all time is spent here. Returns the next line, or null for one that needs more care.
char const *RowParser::parse_plain_row(char const *at, char const *last, double *values) const {
  char const delimiter = layout_.delimiter;
  char const decimal = notation_.decimal;
  auto const skip_padding = [&] {
    while (*at == ' ' || (*at == '\t' && delimiter != '\t'))
      ++at;
  };
  for (double *value = values, *end = values + columns_; value != end; ++value) {
    skip_padding();
    char const *const after = scan_plain(at, last, decimal, *value);
    if (after == at || std::fabs(*value) >= largest_safe_integer)
      return nullptr;
    at = after;
    if (*at == '\n')
      return value + 1 == end ? at + 1 : nullptr;
    if (*at == delimiter || (delimiter == whitespace && *at == '\t'))
      ++at;
    else if (value + 1 != end)
      return nullptr;
  }
  skip_padding();
  return *at == '\n' ? at + 1 : nullptr;
}

/// The position after the row's name; null if the line may not be a row.
char const *RowParser::after_row_name(char const *first, char const *last, Cell &name) const {
  std::string_view const line = line_at(first, last);
  Cells cells(line, layout_.delimiter);
  if (is_comment_line(line) || !cells.next(name))
    return nullptr;
  if (checks_for_totals_ && names_a_total(name.text))
    throw BadLine{first, excerpt(name.text) + " looks like a sum of the rows: remove the line, or "
                                              "pass --index-column yes to keep it as a row"};
  return cells.position();
}

bool RowParser::parse_any_row(std::string_view line, double *values, Parsed &parsed) const {
  Cells cells(line, layout_.delimiter);
  Index const skipped = layout_.width - columns_;
  Index seen = 0;
  Index filled = 0; // up to the last cell that is not empty
  Index first_empty = -1;
  for (Cell cell; cells.next(cell); ++seen) {
    filled = cell.text.empty() ? filled : seen + 1;
    if (seen < skipped || seen >= layout_.width)
      continue;
    if (cell.text.empty()) {
      first_empty = first_empty < 0 ? seen : first_empty;
      continue;
    }
    std::optional<double> const value = parse_number(cell.text, notation_);
    if (!value)
      throw BadLine{line.data(), problem_with(cell, seen, line)};
    if (is_rounded_integer(cell.text, *value))
      keep_first(parsed.rounded_integer, line.data());
    values[seen - skipped] = *value;
  }
  if (filled == 0)
    return false;
  if (first_empty >= 0)
    throw BadLine{line.data(), problem_with({}, first_empty, line)};
  if (filled != layout_.width) {
    bool const may_be_one_column = layout_.delimiter == ',' && filled + layout_.width == 3;
    throw BadLine{line.data(),
                  fmt::format("expected {} cell{}, as on line {}, not {}: {}{}", layout_.width,
                              layout_.width == 1 ? "" : "s", layout_.model_line, filled,
                              excerpt(line),
                              may_be_one_column ? "; for decimal commas, pass --decimal comma"
                                                : header_advice(line))};
  }
  return true;
}

char const *RowParser::header_advice(std::string_view line) const {
  bool const may_be_header = !layout_.has_header && !layout_.skips_size_line() &&
                             line.substr(0, remembered_length) == first_row_;
  return may_be_header ? "; if this line is a header, pass --header yes" : "";
}

std::string RowParser::missing_row() const {
  return layout_.width == 1 ? "expected a number, but the value is missing; if blank lines only "
                              "space the column, pass --delimiter space"
                            : "expected numbers, but every value of this row is missing";
}

std::string RowParser::problem_with(Cell const &cell, Index column, std::string_view line) const {
  std::string text = fmt::format("expected a number in column {}, ", column + 1);
  char const other_mark = notation_.decimal == '.' ? ',' : '.';
  double value = 0;
  char const *const end = cell.text.data() + cell.text.size();
  if (cell.text.empty())
    text += "but the value is missing";
  else if (marks_missing_value(cell.text))
    text += "but the value is missing: " + excerpt(cell.text);
  else if (scan_plain(cell.text.data(), end, notation_.decimal, value) == end && std::isinf(value))
    return text + "but " + excerpt(cell.text) + " overflows f64";
  else if (parse_number(cell.text, {other_mark, true}) ||
           parse_number(cell.text, {notation_.decimal, true}))
    return text + "not " + excerpt(cell.text) + "; pass --decimal point or --decimal comma";
  else
    text += "not " + excerpt(cell.text);

  text += header_advice(line);
  if (column == 0 && layout_.width > 1 && !marks_missing_value(cell.text))
    text += "; if this column names the rows, pass --index-column yes";
  if (cell.text.empty() && layout_.delimiter == '\t')
    text += "; if tabs only align the columns, pass --delimiter space";
  return text;
}

bool RowParser::parse_other_line(std::string_view line, double *values, Parsed &parsed) const {
  if (is_comment_line(line)) {
    variable_.require_no_other(line);
    keep_first(parsed.comment, line.data());
    return false;
  }
  bool const has_cells = blank_is_missing_ || !trimmed(line).empty() ||
                         (layout_.delimiter == '\t' && line.find('\t') != std::string_view::npos);
  if (!has_cells)
    return false;
  if (parse_any_row(line, values, parsed))
    return true;
  parsed.add_gap(line.data());
  return false;
}

char const *RowParser::parse_line(char const *first, char const *last, Parsed &parsed) const {
  if (*first == '\n') {
    if (blank_is_missing_)
      parsed.add_gap(first);
    return first + 1;
  }
  double *const values = parsed.values.room_for(columns_);
  Cell name;
  char const *next = layout_.has_index ? after_row_name(first, last, name) : first;
  if (next != nullptr)
    next = layout_.delimiter != notation_.decimal ? parse_plain_row(next, last, values) : nullptr;

  if (next == nullptr) {
    std::string_view const line = line_at(first, last);
    next = first + line.size() + 1;
    if (!parse_other_line(line, values, parsed))
      return next;
  }
  if (parsed.gap_after_rows != nullptr)
    throw BadLine{parsed.gap_after_rows, missing_row()};
  parsed.values.confirm(columns_);
  if (layout_.has_index)
    parsed.names.add(name.text);
  return next;
}

void RowParser::add(Parsed const &parsed, Chunk const &chunk) {
  auto const keep_first_line = [&](std::int64_t &line, char const *place) {
    if (line == 0 && place != nullptr)
      line = chunk.line_of(place);
  };
  keep_first_line(gap_line_, parsed.gap_before_rows);
  if (gap_line_ != 0 && parsed.values.size() > 0)
    input_.fail_at_line(gap_line_, missing_row());
  keep_first_line(gap_line_, parsed.gap_after_rows);
  keep_first_line(comment_line_, parsed.comment);
  keep_first_line(rounded_line_, parsed.rounded_integer);
  if (values_.size() == 0) // the rest of the file is probably much like this chunk
    values_.expect(1.05 * static_cast<double>(parsed.values.size()) *
                   static_cast<double>(file_bytes_) / static_cast<double>(chunk.size()));
  values_.append(parsed.values);
  names_.append(parsed.names);
}

Array RowParser::finish(Notes &notes) {
  if (values_.size() == 0)
    input_.fail_at_line(gap_line_, missing_row());
  if (comment_line_ != 0)
    notes.push_back(
        fmt::format("skipped comments below the first row, from line {}", comment_line_));
  if (gap_line_ != 0)
    notes.push_back(fmt::format("skipped the empty rows at the end, from line {}", gap_line_));
  if (rounded_line_ != 0)
    notes.push_back(
        fmt::format("rounded integers beyond 2^53 to f64, from line {}", rounded_line_));
  Extents const shape{static_cast<Index>(values_.size()) / columns_, columns_};
  Array array{input_.name(), shape, Element::f64, false, values_.release()};
  if (layout_.has_index)
    array.row_labels.push_back(std::move(names_));
  return array;
}

} // namespace tilemul::app::io
