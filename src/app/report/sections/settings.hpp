#pragma once

// What must be equal for the times of two runs to be comparable.

#include <app/results/records.hpp>

namespace tilemul::app {

struct Difference {
  char const *setting;
  std::string before;
  std::string after;
};

/// Differences in hardware, toolchain and libraries. Two nodes of the same kind have none.
std::vector<Difference> differing_settings(RunRecord const &before, RunRecord const &after);

} // namespace tilemul::app
