#pragma once

#include <app/backends/runtime.hpp>
#include <app/flags/values.hpp>
#include <app/support/errors.hpp>

#include <algorithm>

namespace tilemul::app {

/// One of the backends in this build. Throws InputError.
inline std::string parse_backend(std::string_view text) {
  std::vector<std::string> const names = backend_names();
  std::string name = lower_case(text);
  if (std::find(names.begin(), names.end(), name) == names.end())
    throw InputError("--backend: '" + std::string(text) + "' is not in this build, which has " +
                     join(names));
  return name;
}

} // namespace tilemul::app
