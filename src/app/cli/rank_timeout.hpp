#pragma once

// --rank-timeout, which compare and soak share.

#include <app/flags/command.hpp>
#include <app/flags/values.hpp>

namespace tilemul::app {

struct RankTimeout {
  std::optional<std::string> text;

  Flag describe() {
    return {"--rank-timeout", "TIME", "end the job if a rank is this late (default: 5m)", &text};
  }
  double seconds() const { return parse_duration("--rank-timeout", text.value_or("5m")); }
};

} // namespace tilemul::app
