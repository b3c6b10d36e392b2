// Apart from values.cpp, which tilemul-distributed links without the backends.

#include <app/flags/values.hpp>

#include <app/backends/runtime.hpp>
#include <app/support/errors.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tilemul::app {

std::string parse_backend(std::string_view text) {
  std::vector<std::string> const names = backend_names();
  std::string name = lower_case(text);
  if (std::find(names.begin(), names.end(), name) == names.end())
    throw InputError(fmt::format("--backend: '{}' is not in this build, which has {}", text,
                                 fmt::join(names, ", ")));
  return name;
}

} // namespace tilemul::app
