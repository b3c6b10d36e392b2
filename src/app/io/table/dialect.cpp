#include <app/io/table/dialect.hpp>

#include <fmt/core.h>

#include <tuple>

namespace tilemul::app::io {
namespace {

constexpr std::size_t compared_length = 1 << 14;

/// In order of preference. Commas also occur in numbers and spaces in names, so they come last.
constexpr std::string_view delimiters = ";\t,| ";

/// The start of a very long line, which is enough to find its delimiter.
std::string_view first_cells(std::string_view line, char delimiter) {
  return line.substr(0, line.find(delimiter, compared_length));
}

/// Rows of several cells count first; the rest helps to report a damaged file sensibly.
std::tuple<Index, Index> score(TableSample const &sample, char delimiter,
                               ReadOptions const &options) {
  Index rows = 0;
  Index numbers = 0;
  for (SampleLine const &text : sample.lines) {
    if (text.text.substr(0, compared_length).find(delimiter) == std::string_view::npos)
      continue;
    LineProfile const line({first_cells(text.text, delimiter), text.number}, delimiter);
    if (delimiter == options.decimal && line.rest.quoted == 0)
      continue;
    // A first cell that another delimiter would cut into numbers is not a row name.
    bool const starts_uncut =
        line.first_kind == Kind::other && !line.first.is_quoted &&
        line.first.text.find_first_of(delimiters) != std::string_view::npos &&
        line.first.text.find_first_not_of("0123456789+-.eEdD;\t,| ") == std::string_view::npos;
    rows += line.could_be_row() && line.padded_width > 1 && !starts_uncut;
    numbers += line.all.numbers;
  }
  return {rows, numbers};
}

struct Evidence {
  Index for_point = 0;
  Index for_comma = 0;
  std::string_view doubtful; // such as 1,234
  std::int64_t doubtful_line = 0;
  bool has_integers = false;
  bool has_padded_doubt = false; // such as 1.500

  void add(std::string_view text, std::int64_t line) {
    if (text.find_first_of(".,") == std::string_view::npos) {
      has_integers = has_integers || parse_plain_integer(text);
      return;
    }
    bool const with_point = parse_number(text, {'.', true}).has_value();
    bool const with_comma = parse_number(text, {',', true}).has_value();
    for_point += with_point && !with_comma;
    for_comma += with_comma && !with_point;
    has_padded_doubt = has_padded_doubt || (with_point && with_comma && text.back() == '0');
    if (with_point && with_comma && doubtful.find(',') == std::string_view::npos) {
      doubtful = text;
      doubtful_line = line;
    }
  }
};

} // namespace

char find_delimiter(TableSample const &sample, ReadOptions const &options) {
  if (options.delimiter || sample.declared_delimiter)
    return options.delimiter ? *options.delimiter : *sample.declared_delimiter;
  char best = options.decimal == ',' ? '\t' : ','; // for a single column
  std::tuple<Index, Index> best_score{0, 0};
  for (char const delimiter : delimiters)
    if (auto const its_score = score(sample, delimiter, options);
        std::get<0>(best_score) > 0 ? std::get<0>(its_score) > std::get<0>(best_score)
                                    : its_score > best_score) {
      best = delimiter;
      best_score = its_score;
    }
  return best;
}

Notation find_notation(Reader const &input, TableSample const &sample, TableLayout const &layout,
                       ReadOptions const &options, Notes &notes) {
  if (options.decimal)
    return {*options.decimal, true};
  Evidence evidence;
  for (std::size_t at = layout.first_row; at < sample.lines.size(); ++at) {
    Cells cells(first_cells(sample.lines[at].text, layout.delimiter), layout.delimiter);
    Cell cell;
    if (layout.has_index)
      cells.next(cell);
    while (cells.next(cell))
      evidence.add(cell.text, sample.lines[at].number);
  }
  if (evidence.for_point + evidence.for_comma > 0)
    return {evidence.for_point >= evidence.for_comma ? '.' : ',', true};

  // Semicolons come from locales with a decimal comma.
  char const usual = layout.delimiter == ';' ? ',' : '.';
  // A spreadsheet that writes 2 would write 1.5 and not 1.500, so that may mean 1500.
  bool const shows_thousands =
      (layout.delimiter == '\t' || layout.delimiter == ';' || layout.width == 1) &&
      evidence.has_integers && evidence.has_padded_doubt;
  if (shows_thousands ||
      (!evidence.doubtful.empty() && evidence.doubtful.find(usual) == std::string_view::npos))
    input.fail_at_line(evidence.doubtful_line,
                       fmt::format("{} may be a fraction or thousands: pass --decimal point or "
                                   "--decimal comma",
                                   excerpt(evidence.doubtful)));
  if (layout.delimiter == '\t' && evidence.has_integers && !evidence.doubtful.empty())
    notes.push_back(fmt::format("read {} as a fraction; if it is thousands, pass --decimal comma",
                                excerpt(evidence.doubtful)));
  return {usual, false};
}

void check_for_decimal_commas(Reader const &input, std::vector<LineProfile> const &lines,
                              Notes &notes) {
  auto const is_digits = [](std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
  };
  LineProfile const *suspect = nullptr;
  bool fractions_are_longer = true;
  Index rows = 0;
  for (LineProfile const &line : lines) {
    if (line.all.numbers == 0 && line.padded_width == 1)
      continue;
    if (line.padded_width != 2 || line.all.plain_integers != 2 || line.all.quoted > 0)
      return;
    std::string_view const whole = line.first.text;
    std::string_view fraction = line.text.substr(line.text.find(',') + 1);
    fraction = fraction.substr(0, fraction.find_last_not_of(' ') + 1);
    if (!is_digits(fraction))
      return;
    bool const has_one_name = &line != lines.data() && rows == 0 && !(&line - 1)->blank_follows;
    if (suspect == nullptr &&
        (has_one_name || whole == "-0" || (fraction.size() > 1 && fraction[0] == '0')))
      suspect = &line;
    fractions_are_longer = fractions_are_longer && fraction.size() > whole.size();
    ++rows;
  }
  if (suspect != nullptr)
    input.fail_at_line(suspect->number, excerpt(suspect->text) +
                                            " may be one number or two: pass --decimal comma or "
                                            "--delimiter comma");
  if (rows > 1 && fractions_are_longer)
    notes.emplace_back("read two columns; if it is one, pass --decimal comma");
}

} // namespace tilemul::app::io
