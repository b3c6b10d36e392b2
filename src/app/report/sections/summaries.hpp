#pragma once

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// The summary tables of a preset; none for an unknown name. They stay correct
/// when other flags override those of the preset.
std::vector<Table> preset_summary(std::string const &preset, Selection const &cases);

} // namespace tilemul::app
