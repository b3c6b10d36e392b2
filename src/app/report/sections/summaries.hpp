#pragma once

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// The tables that a preset is about; none for any other name. They hold up
/// under whatever flags overrode the preset's.
std::vector<Table> preset_summary(std::string const &preset, Selection const &cases);

} // namespace tilemul::app
