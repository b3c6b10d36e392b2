#pragma once

// Limits on a line of a results file, which keep a damaged one from exhausting the stack, the
// memory or the user's patience. Both functions throw an InputError that names the limit.

#include <istream>
#include <string>
#include <string_view>

namespace tilemul::app {

/// As std::getline, but it stops reading a line that is too long.
bool read_line(std::istream &lines, std::string &line);

/// Checks the nesting and the number of keys, before a JSON parser builds anything from them.
void require_within_limits(std::string_view json);

} // namespace tilemul::app
