#include <app/io/mtx_header.hpp>

#include <app/io/number.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <sstream>
#include <vector>

namespace tilemul::app::io {
namespace {

constexpr std::string_view banner_word = "matrixmarket";

std::string_view without_leading(std::string_view text, char const *letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

bool is_comment_or_blank(std::string_view line) {
  auto const *const start = std::find_if_not(line.begin(), line.end(), is_blank);
  return start == line.end() || *start == '%';
}

bool is_banner(std::string_view line) {
  return line.size() >= banner_word.size() && is_comment_or_blank(line) &&
         lower_case(without_leading(line, "% \t").substr(0, banner_word.size())) == banner_word;
}

/// The first words of a line: a few more than a valid header line has.
std::vector<std::string> first_words(std::string_view line) {
  std::istringstream stream(lower_case(line.substr(0, 1000)));
  std::vector<std::string> words;
  for (std::string word; words.size() < 6 && stream >> word && word[0] != '%';)
    words.push_back(word);
  return words;
}

void parse_banner(std::string_view line, MtxHeader &header) {
  std::vector<std::string> words = first_words(without_leading(line, "% \t"));
  words.resize(5);
  auto const choice = [&](std::size_t at, std::vector<std::string_view> const &names) {
    auto const found = std::find(names.begin(), names.end(), words[at]);
    if (found == names.end())
      throw BadLine{line.data(), fmt::format("expected {} as word {} of the banner, not {}",
                                             join(names, " or "), at + 1, excerpt(words[at]))};
    return found - names.begin();
  };
  choice(0, {banner_word});
  choice(1, {"matrix"});
  header.is_coordinate = choice(2, {"array", "coordinate"}) == 1;

  if (words[3] == "double")
    words[3] = "real";
  if (words[3] == "unsigned-integer") // SciPy's
    words[3] = "integer";
  header.field = static_cast<MtxField>(header.is_coordinate
                                           ? choice(3, {"real", "integer", "complex", "pattern"})
                                           : choice(3, {"real", "integer", "complex"}));

  header.symmetry =
      static_cast<MtxSymmetry>(choice(4, {"general", "symmetric", "skew-symmetric", "hermitian"}));
}

void parse_sizes(std::string_view line, MtxHeader &header) {
  std::vector<Index> sizes;
  for (std::string const &word : first_words(line)) {
    double const size = parse_number(word).value_or(-1); // R writes 1e+05
    bool const is_size = size >= 0 && size < 0x1p62 && size == std::trunc(size);
    sizes.push_back(is_size ? static_cast<Index>(size) : -1);
  }
  if (sizes.size() != (header.is_coordinate ? 3 : 2) ||
      std::count(sizes.begin(), sizes.end(), -1) > 0)
    throw BadLine{line.data(), fmt::format("expected the numbers of {}, not {}",
                                           header.is_coordinate ? "rows, columns and entries"
                                                                : "rows and columns",
                                           excerpt(line))};
  Extents const shape = header.shape = {sizes[0], sizes[1]};
  if (!is_addressable(shape))
    throw BadLine{line.data(), "claims " + to_string(shape) + ", which no memory can hold"};
  if (header.symmetry != MtxSymmetry::general && shape.rows != shape.cols)
    throw BadLine{line.data(), "expected a square matrix, as the banner has a symmetry, not " +
                                   to_string(shape)};

  Index const diagonal = header.symmetry == MtxSymmetry::skew ? -shape.rows : shape.rows;
  if (header.is_coordinate)
    header.entries = sizes[2];
  else if (header.symmetry == MtxSymmetry::general)
    header.entries = shape.count();
  else
    header.entries = (shape.count() + diagonal) / 2;
  if (!header.is_coordinate && header.symmetry == MtxSymmetry::skew)
    header.optional_entries = shape.rows;
}

} // namespace

bool has_mtx_banner(std::string_view text) {
  while (!text.empty()) {
    std::string_view const line = text.substr(0, text.find_first_of("\r\n"));
    if (is_banner(line) || !is_comment_or_blank(line))
      return is_banner(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return false;
}

bool skip_to_mtx_banner(Lines &lines) {
  std::optional<std::string_view> const next = lines.skip_while([](std::string_view line) {
    return (line.find_first_not_of(' ') == std::string_view::npos || line[0] == '%') &&
           !is_banner(line);
  });
  return next && is_banner(*next);
}

MtxHeader read_mtx_header(Lines &lines) {
  MtxHeader header;
  // Returns the number of the line that it parsed.
  auto const parse_next = [&](auto const &parse, auto const &is_skipped) {
    std::optional<std::string_view> const line = lines.skip_while(is_skipped);
    std::int64_t const number = lines.ahead().first_line;
    if (!line)
      lines.input().fail_at_line(number, "truncated: expected a line of sizes");
    try {
      parse(*line, header);
    } catch (BadLine const &bad_line) {
      lines.input().fail_at_line(number, bad_line.problem);
    }
    lines.skip_to(line->data() + line->size() + 1);
    return number;
  };
  parse_next(parse_banner, [](std::string_view line) { return !is_banner(line); });
  header.size_line = parse_next(parse_sizes, is_comment_or_blank);
  return header;
}

} // namespace tilemul::app::io
