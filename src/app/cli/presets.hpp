#pragma once

// Classic experiments, as named sets of flags. report/sections/summaries.hpp has their tables.

#include <app/cli/compare_flags.hpp>

namespace tilemul::app {

struct Preset {
  std::string_view name;
  CompareFlags (*flags)();
};

/// Throws InputError, with the list, for an unknown name.
Preset const &find_preset(std::string_view name);
std::vector<std::string_view> preset_names();

} // namespace tilemul::app
