#pragma once

// Small things that messages and tables share.

#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace tilemul::app {

/// `digits` significant digits, in plain notation, and never fewer than the integer part has.
std::string format_number(double value, int digits = 3);
/// Such as "1.50 GiB".
std::string format_bytes(double bytes);
/// Such as "12.3 ms".
std::string format_seconds(double seconds);
/// Such as "1 case" or "2 cases".
std::string counted(std::size_t count, std::string_view noun);

std::string lower_case(std::string_view text);
/// A file name's extension in lower case, such as ".csv".
std::string extension_of(std::string const &path);
std::vector<std::string> split(std::string_view text, char separator);
/// The items of any range of strings, with the separator between them.
template <class Texts>
std::string join(Texts const &texts, std::string_view separator = ", ") {
  std::string joined;
  for (auto const &text : texts)
    joined.append(separator).append(text);
  return joined.erase(0, separator.size());
}
/// The text on one line, with a space for each control character.
std::string one_line(std::string_view text);

/// The exception's message on one line, without the library's "tilemul: ".
std::string reason_of(std::exception const &failure);

/// One line on standard error.
void warn(std::string_view message);

} // namespace tilemul::app
