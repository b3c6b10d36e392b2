#include <app/results/limits.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <array>

namespace tilemul::app {
namespace {

// Linux allows a command line of 6 MiB, and JSON's escapes can make that six times as long.
constexpr std::size_t longest_line_mib = 64;
constexpr int deepest_nesting = 64;
constexpr int most_keys = 1000;

} // namespace

bool read_line(std::istream &lines, std::string &line) {
  line.clear();
  for (std::array<char, 4096> part{}; lines.get(part.data(), part.size());) {
    line.append(part.data(), lines.gcount());
    if (line.size() > longest_line_mib << 20)
      throw InputError(
          fmt::format("the line is longer than the limit of {} MiB", longest_line_mib));
  }
  lines.clear(lines.rdstate() & std::ios::badbit); // get fails at the newline
  bool const has_newline = lines.get() == '\n';
  return !lines.bad() && (has_newline || !line.empty());
}

void require_within_limits(std::string_view json) {
  int depth = 0;
  int keys = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    char const letter = json[at];
    if (letter == '"')
      in_string = !in_string;
    else if (in_string)
      at += letter == '\\' ? 1 : 0;
    else if (letter == ']' || letter == '}')
      --depth;
    else if ((letter == '[' || letter == '{') && ++depth > deepest_nesting)
      throw InputError(
          fmt::format("the line is nested deeper than the limit of {} levels", deepest_nesting));
    else if (letter == ':' && ++keys > most_keys)
      throw InputError(fmt::format("the line has more keys than the limit of {}", most_keys));
  }
}

} // namespace tilemul::app
