#include <app/io/table/sample.hpp>

#include <app/io/number.hpp>
#include <app/support/text.hpp>

namespace tilemul::app::io {
namespace {

constexpr std::size_t most_lines = 1000;

std::optional<char> excel_declaration(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  if (line.size() == 7 && line.front() == '"' && line.back() == '"')
    line = line.substr(1, 5);
  if (line.size() != 5 || lower_case(line.substr(0, 4)) != "sep=" ||
      line.find_first_of(",;|\t") != 4)
    return std::nullopt;
  return line[4];
}

/// Returns whether the row parser may need the line. Of the blank lines and comments between two
/// rows, it reports only the first of each.
bool add_line(TableSample &sample, std::string_view line, std::int64_t number) {
  bool const is_at_top = sample.lines.empty();
  // In a tab-separated file, a line of nothing but tabs is a row of empty cells.
  if (line.find_first_not_of(' ') == std::string_view::npos)
    return !is_at_top && !std::exchange(sample.lines.back().blank_follows, true);
  if (is_at_top && excel_declaration(line)) {
    sample.declared_delimiter = excel_declaration(line);
    return false;
  }
  if (is_at_top && (is_comment_line(line) || line[0] == '%')) { // MATLAB's comment
    sample.variable.describe(line);
    return false;
  }
  if (is_comment_line(line)) {
    sample.variable.require_no_other(line);
    return !std::exchange(sample.lines.back().comment_follows, true);
  }
  sample.lines.push_back({line, number});
  return true;
}

/// Fewer lines are enough if they are long.
std::size_t enough_lines(std::size_t bytes) {
  return bytes < (1 << 15) ? most_lines : bytes < (1 << 22) ? 10 : 3;
}

/// Accepts both decimal marks, because the one that the file uses is not yet known.
Kind kind_of(std::string_view text) {
  if (text.empty())
    return Kind::empty;
  if (parse_number(text, {'.', true}) || parse_number(text, {',', true}))
    return Kind::number;
  if (marks_missing_value(text))
    return Kind::missing;
  return is_name(text) ? Kind::name : Kind::other;
}

bool is_whole_with_point(std::string_view text) {
  std::size_t const point = text.find_last_not_of('0');
  return point != std::string_view::npos && (text[point] == '.' || text[point] == ',');
}

} // namespace

TableSample take_sample(Lines &lines) {
  Chunk const &ahead = lines.ahead();
  TableSample sample;
  std::vector<std::size_t> starts; // of the sample's lines, which looking further may move
  std::int64_t number = ahead.first_line;
  std::size_t seen = 0;
  try {
    do {
      bool is_needed = false;
      for (char const *at = ahead.begin() + seen; at != ahead.end() && starts.size() < most_lines;
           ++number) {
        std::string_view const line = line_at(at, ahead.end());
        is_needed = add_line(sample, line, number) || is_needed;
        if (starts.size() < sample.lines.size())
          starts.push_back(at - ahead.begin());
        at += line.size() + 1;
      }
      if (!is_needed)
        lines.drop_from(ahead.begin() + seen);
      seen = ahead.size();
    } while (starts.size() < enough_lines(seen) && lines.look_further());
  } catch (BadLine const &bad_line) {
    lines.input().fail_at_line(number, bad_line.problem);
  }
  for (std::size_t at = 0; at < starts.size(); ++at)
    sample.lines[at].text = line_at(ahead.begin() + starts[at], ahead.end());
  return sample;
}

void CellCounts::add(Cell const &cell, Kind kind) {
  std::optional<std::int64_t> const integer = parse_plain_integer(cell.text);
  numbers += kind == Kind::number;
  words += kind == Kind::name || kind == Kind::other;
  marked_missing += kind == Kind::missing;
  empty += kind == Kind::empty;
  quoted += cell.is_quoted;
  plain_integers += integer.has_value();
  wholes_with_point += kind == Kind::number && is_whole_with_point(cell.text);
  sequence.add(integer);
}

void CellCounts::add(CellCounts const &other) {
  numbers += other.numbers;
  words += other.words;
  marked_missing += other.marked_missing;
  empty += other.empty;
  quoted += other.quoted;
  plain_integers += other.plain_integers;
  wholes_with_point += other.wholes_with_point;
}

LineProfile::LineProfile(SampleLine const &line, char delimiter) : SampleLine(line) {
  auto const count = [&](Cell const &cell, Kind kind) {
    all.add(cell, kind);
    if (width++ > 0)
      rest.add(cell, kind);
  };
  Cells cells(text, delimiter);
  for (Cell cell; cells.next(cell); ++padded_width) {
    Kind const kind = kind_of(cell.text);
    if (padded_width == 0) {
      first = cell;
      first_kind = kind;
    }
    if (kind == Kind::empty)
      continue;
    while (width < padded_width)
      count(width == 0 ? first : Cell{}, Kind::empty);
    count(cell, kind);
  }
}

std::vector<LineProfile> profile(TableSample const &sample, char delimiter) {
  std::vector<LineProfile> profiles;
  profiles.reserve(sample.lines.size());
  for (SampleLine const &line : sample.lines)
    profiles.emplace_back(line, delimiter);
  return profiles;
}

} // namespace tilemul::app::io
