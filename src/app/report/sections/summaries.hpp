#pragma once

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// Ready-made experiments. cli/presets.cpp has the flags of each.
enum class Preset { three_way, cpu_vs_gpu, aat_tiling, cache_blocks, doubling, acceptance };
inline constexpr std::array<std::string_view, 6> preset_names{
    "three-way", "cpu-vs-gpu", "aat-tiling", "cache-blocks", "doubling", "acceptance"};

/// The summary tables of a preset; none for an unknown name. They stay correct
/// when other flags override those of the preset.
std::vector<Table> preset_summary(std::string const &preset, Selection const &cases);

} // namespace tilemul::app
