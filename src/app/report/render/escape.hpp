#pragma once

// Labels and host names come from anywhere, and must stay text. Each result is one line.

#include <string>

namespace tilemul::app {

/// For HTML and SVG, also inside an attribute.
std::string escape_markup(std::string const &text);
/// For anywhere in a line of Markdown but its start.
std::string escape_markdown(std::string const &text);
/// For a quoted string in DOT.
std::string escape_dot(std::string const &text);

} // namespace tilemul::app
