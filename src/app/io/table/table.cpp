#include <app/io/table/table.hpp>

#include <app/io/number.hpp>
#include <app/io/table/dialect.hpp>
#include <app/io/table/row_parser.hpp>

#include <fmt/core.h>

namespace tilemul::app::io {
namespace {

/// Detects Matrix Market without its banner: a line of sizes, then as many triples as it promises.
bool looks_like_coordinates(Array const &array) {
  MatrixRef<double> const table = array.matrix<double>();
  if (table.cols != 3 || table.rows < 3 || table(0, 2) != static_cast<double>(table.rows - 1))
    return false;
  for (Index i = 1; i < table.rows; ++i)
    for (Index j = 0; j < 2; ++j)
      if (table(i, j) < 1 || table(i, j) > table(0, j) || table(i, j) != std::trunc(table(i, j)))
        return false;
  return true;
}

/// From each line above the rows that has a cell for every column, and perhaps one for the index.
std::vector<Labels> column_labels(std::vector<LineProfile> const &lines,
                                  TableLayout const &layout) {
  Index const columns = layout.width - (layout.has_index ? 1 : 0);
  std::vector<Labels> lists;
  for (std::size_t at = 0; at < layout.first_row - (layout.skips_size_line() ? 1 : 0); ++at) {
    LineProfile const &line = lines[at];
    if (line.width != columns && line.width != layout.width)
      continue;
    Labels &labels = lists.emplace_back();
    Cells cells(line.text, layout.delimiter);
    Cell cell;
    for (Index column = columns - line.width; column < columns && cells.next(cell); ++column)
      if (column >= 0)
        labels.add(cell.text);
  }
  return lists;
}

/// Such as 1.5-2j or (1e+00+2e+00j), as NumPy writes them, or 1+2i, as Octave and R do.
bool is_complex_number(std::string_view text) {
  if (text.size() > 2 && text.front() == '(' && text.back() == ')')
    text = text.substr(1, text.size() - 2);
  if (text.empty() || (text.back() != 'j' && text.back() != 'i'))
    return false;
  char const *const last = &text.back();
  double part = 0;
  char const *const sign = scan_plain(text.data(), last, '.', part);
  return sign != text.data() && (*sign == '+' || *sign == '-') && sign + 1 != last &&
         scan_plain(sign + 1, last, '.', part) == last;
}

/// Complex numbers would be taken for labels, and their row or column skipped.
void refuse_complex_numbers(Reader const &input, TableSample const &sample, char delimiter) {
  for (SampleLine const &line : sample.lines) {
    // The delimiter is found by the real numbers between it, and NumPy's complex text has none.
    bool const has_delimiter = line.text.find(delimiter) != std::string_view::npos;
    Cells cells(line.text, has_delimiter ? delimiter : whitespace);
    for (Cell cell; cells.next(cell);)
      if (is_complex_number(cell.text))
        input.fail_at_line(
            line.number,
            fmt::format("has the complex number {}; save complex matrices as .npy or Matrix "
                        "Market. If it is a label, pass --header yes or --index-column yes",
                        excerpt(cell.text)));
  }
}

} // namespace

Array read_table(Lines &lines, ReadOptions const &options, Notes &notes) {
  Reader const &input = lines.input();
  TableSample const sample = take_sample(lines);
  char const delimiter = find_delimiter(sample, options);
  if (options.header != true && options.index_column != true)
    refuse_complex_numbers(input, sample, delimiter);
  std::vector<LineProfile> const profiles = profile(sample, delimiter);
  if (delimiter == ',' && !options.delimiter && !options.decimal && !sample.declared_delimiter)
    check_for_decimal_commas(input, profiles, notes);
  TableLayout const layout = find_layout(input, profiles, delimiter, options, notes);
  Notation const notation = find_notation(input, sample, layout, options, notes);

  std::vector<Labels> labels = column_labels(profiles, layout);

  RowParser parser(input, layout, notation, options, sample);
  lines.skip_to(sample.lines[layout.first_row].text.data());
  lines.parse_rest(parser);
  Array array = parser.finish(notes);
  array.column_labels = std::move(labels);
  check_size_line(input, layout, array.extents.rows, notes);
  if (delimiter == whitespace && looks_like_coordinates(array))
    notes.emplace_back("read a table of 3 columns; if it lists coordinates, give it a "
                       "%%MatrixMarket banner");
  return array;
}

} // namespace tilemul::app::io
