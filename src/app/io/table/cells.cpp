#include <app/io/table/cells.hpp>

#include <app/io/number.hpp>
#include <app/support/text.hpp>

#include <algorithm>
#include <array>

namespace tilemul::app::io {
namespace {

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_letter(char letter) { return is_lower(letter) || (letter >= 'A' && letter <= 'Z'); }

/// Spreadsheet errors differ by language, but look alike: #VALUE!, #WERT!, #NAME?, #N/A, #NV.
bool starts_with_spreadsheet_error(std::string_view text) {
  std::string_view const word = text.substr(0, text.find_first_of(",;|\t "));
  if (word.size() < 3 || word[0] != '#' || std::any_of(word.begin(), word.end(), is_lower))
    return false;
  if (word.find_first_not_of('#') == std::string_view::npos) // a number too wide for its column
    return word.size() < text.size() && text[word.size()] != ' ';
  return word.back() == '!' || word.back() == '?' || word == "#NV" ||
         (word.size() <= 6 && word.find('/') != std::string_view::npos);
}

/// Such as 2024-01-31, 31.01.2024, 1/31/24 9:00, 2024-01 or 2024Q1.
bool is_date_or_time(std::string_view text) {
  auto const count = [&](char mark) { return std::count(text.begin(), text.end(), mark); };
  if (!is_digit(text[0]) ||
      text.find_first_not_of("0123456789-/.:+ TZQAPM") != std::string_view::npos)
    return false;
  bool const starts_with_year = text.find_first_not_of("0123456789") == 4;
  return count(':') > 0 || (starts_with_year && text.size() > 5 && text.find_first_of("-Q") == 4) ||
         (count(' ') == 0 && (count('-') == 2 || count('/') == 2 || count('.') == 2));
}

} // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back()))
    text.remove_suffix(1);
  return text;
}

bool Cells::is_delimiter(char letter) const {
  return letter == delimiter_ || (delimiter_ == whitespace && letter == '\t');
}

void Cells::skip_padding() {
  while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && delimiter_ != '\t')))
    rest_.remove_prefix(1);
}

/// A '#' starts no comment in "Sample #1" or in 1.#INF.
bool Cells::starts_comment(std::size_t at) const {
  if (rest_[at] != '#' || starts_with_spreadsheet_error(rest_.substr(at, 20)))
    return false;
  bool const blank_before = at == 0 || is_blank(rest_[at - 1]);
  bool const blank_after = at + 1 == rest_.size() || is_blank(rest_[at + 1]);
  return is_first_ ? at > 0 && blank_after && (is_digit(rest_[0]) || rest_[0] == '-')
                   : blank_before || blank_after;
}

/// False if the quotes do not enclose the whole cell.
bool Cells::take_quoted(Cell &cell) {
  std::size_t close = rest_.find('"', 1);
  while (close != std::string_view::npos && rest_.substr(close, 2) == "\"\"")
    close = rest_.find('"', close + 2);
  if (close == std::string_view::npos)
    return false;
  std::size_t end = close + 1;
  while (end < rest_.size() && !is_delimiter(rest_[end]) && is_blank(rest_[end]))
    ++end;
  if (end < rest_.size() && !is_delimiter(rest_[end]) && rest_[end] != '#')
    return false;
  cell = {trimmed(rest_.substr(1, close - 1)), true};
  rest_.remove_prefix(end);
  return true;
}

bool Cells::next(Cell &cell) {
  skip_padding();
  if (is_done_ || (delimiter_ == whitespace && (rest_.empty() || starts_comment(0))))
    return false;
  if (rest_.empty() || rest_[0] != '"' || !take_quoted(cell)) {
    std::size_t end = 0;
    while (end < rest_.size() && !is_delimiter(rest_[end]) &&
           (rest_[end] != '#' || !starts_comment(end)))
      ++end;
    cell = {trimmed(rest_.substr(0, end)), false};
    rest_.remove_prefix(end);
  }
  is_first_ = false;
  is_done_ = rest_.empty() || !is_delimiter(rest_[0]);
  rest_.remove_prefix(is_done_ ? rest_.size() : 1);
  return true;
}

bool is_comment_line(std::string_view line) {
  line = trimmed(line);
  return line.substr(0, 3) == "```" ||
         (line.substr(0, 1) == "#" && !starts_with_spreadsheet_error(line));
}

bool marks_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 8> marks{"na",   "n/a",     "<na>", "null",
                                                  "none", "missing", "?",    "."};
  return starts_with_spreadsheet_error(text) ||
         (text.size() < 8 && std::count(marks.begin(), marks.end(), lower_case(text)) > 0);
}

bool is_name(std::string_view text) {
  if (text.substr(0, 2) == "\xEF\xBC") // full-width digits and signs
    return false;
  auto const *const digit = std::find_if(text.begin(), text.end(), is_digit);
  bool const is_r_row_number = text.size() > 3 && text[0] == '[' && text.back() == ']'; // [1,]
  return digit == text.end() || std::any_of(text.begin(), digit, is_letter) || is_r_row_number ||
         is_date_or_time(text);
}

} // namespace tilemul::app::io
