#pragma once

// Classic experiments, as named sets of flags. report/summaries.hpp has what each is about.

#include <app/cli/compare_flags.hpp>

namespace tilemul::app {

struct Preset {
  std::string_view name;
  CompareFlags (*flags)();
};

/// Throws InputError, with the list, for an unknown name.
Preset const &find_preset(std::string_view name);
std::string preset_list();

} // namespace tilemul::app
