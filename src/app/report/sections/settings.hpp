#pragma once

// What must be equal for the times of two runs to be comparable.

#include <app/results/records.hpp>

namespace tilemul::app {

/// The hardware, toolchain and libraries, as names and values. Two nodes of one kind have the same.
using Settings = std::vector<std::pair<std::string_view, std::string>>;
Settings settings_of(RunRecord const &run);

struct Difference {
  std::string_view setting;
  std::string before;
  std::string after;
};

std::vector<Difference> differing_settings(RunRecord const &before, RunRecord const &after);

} // namespace tilemul::app
