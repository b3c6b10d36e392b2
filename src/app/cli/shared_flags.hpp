#pragma once

// --backend and --rank-timeout, which several commands take.

#include <app/backends/runtime.hpp>
#include <app/flags/command.hpp>
#include <app/flags/values.hpp>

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

struct RankTimeout {
  std::optional<std::string> text;

  Flag describe() {
    return {"--rank-timeout", "TIME", "end the job if a rank is this late (default: 5m)", &text};
  }
  double seconds() const { return parse_duration("--rank-timeout", text.value_or("5m")); }
};

} // namespace tilemul::app
