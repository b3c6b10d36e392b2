#pragma once

// What must be equal for the times of two runs to stand side by side.

#include <app/results/records.hpp>

namespace tilemul::app {

struct Difference {
  char const *setting;
  std::string before;
  std::string after;
};

/// In the machine, the toolchain and the libraries. Another node of the same kind has none.
std::vector<Difference> differing_settings(RunRecord const &before, RunRecord const &after);

} // namespace tilemul::app
