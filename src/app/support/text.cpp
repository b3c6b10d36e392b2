#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <filesystem>

namespace tilemul::app {

std::string format_number(double value, int digits) {
  double const size = std::fabs(value);
  if (!(size >= 1e-4 && size < 1e12))
    return fmt::format("{:.{}g}", value, digits);
  // 9.996 has two digits before the point once it is rounded.
  double const rounded = size * (1 + 0.5 * std::pow(10, -digits));
  int const leading = static_cast<int>(std::floor(std::log10(rounded))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, digits - leading));
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024)
    return fmt::format("{:.0f} bytes", bytes);
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); bytes /= 1024)
    ++unit;
  return format_number(bytes) + " " + units[unit];
}

std::string format_seconds(double seconds) {
  constexpr std::array units{"s", "ms", "us", "ns"};
  std::size_t unit = 0;
  for (; seconds > 0 && seconds < 0.9995 && unit + 1 < units.size(); seconds *= 1000)
    ++unit;
  return format_number(seconds) + " " + units[unit];
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char &letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string extension_of(std::string const &path) {
  return lower_case(std::filesystem::path(path).extension().string());
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (char const letter : text) {
    if (letter == separator)
      parts.emplace_back();
    else
      parts.back() += letter;
  }
  return parts;
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return std::iscntrl(letter); }, ' ');
  return line;
}

std::string reason_of(std::exception const &failure) {
  constexpr std::string_view prefix = "tilemul: ";
  std::string_view const message = failure.what();
  return one_line(message.substr(message.rfind(prefix, 0) == 0 ? prefix.size() : 0));
}

void warn(std::string_view message) {
  std::fprintf(stderr, "tilemul: warning: %s\n", one_line(message).c_str());
}

} // namespace tilemul::app
