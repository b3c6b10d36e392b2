#pragma once

#include <sstream>
#include <stdexcept>

namespace tilemul::detail {

/// Throws std::invalid_argument with the parts written one after another.
template <class... Parts>
[[noreturn]] void reject(Parts const &...parts) {
  std::ostringstream message;
  ((message << "tilemul: ") << ... << parts);
  throw std::invalid_argument(message.str());
}

} // namespace tilemul::detail
