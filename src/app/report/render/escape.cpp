#include <app/report/render/escape.hpp>

#include <app/support/text.hpp>

namespace tilemul::app {

std::string escape_markup(std::string const &text) {
  std::string escaped;
  for (char const letter : one_line(text)) {
    switch (letter) {
    case '&': escaped += "&amp;"; break;
    case '<': escaped += "&lt;"; break;
    case '>': escaped += "&gt;"; break;
    case '"': escaped += "&quot;"; break;
    default: escaped += letter;
    }
  }
  return escaped;
}

std::string escape_dot(std::string const &text) {
  std::string escaped;
  for (char const letter : escape_markup(text)) // Graphviz reads entities in labels
    escaped.append(letter == '\\' ? 2 : 1, letter);
  return escaped;
}

std::string escape_markdown(std::string const &text) {
  constexpr std::string_view special = "\\`*_[]|~#$@!";
  std::string const line = one_line(text);
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    char const letter = line[at];
    bool const starts_link = line.compare(at, 3, "://") == 0 ||
                             (at >= 3 && lower_case(line.substr(at - 3, 4)) == "www.");
    if (starts_link || special.find(letter) != std::string_view::npos)
      escaped += '\\';
    escaped += letter == '"' ? "\"" : escape_markup({letter});
  }
  return escaped;
}

} // namespace tilemul::app
