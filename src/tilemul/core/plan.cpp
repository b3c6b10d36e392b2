#include <tilemul/plan.hpp>

#include <cmath>

namespace tilemul {

std::string to_string(Plan const &plan) {
  std::string text(plan.path);
  if (plan.tile > 0)
    text += ", tile " + std::to_string(plan.tile);
  if (plan.block_rows > 0)
    text += ", block " + std::to_string(plan.block_rows) + "x" + std::to_string(plan.block_cols);
  if (plan.splits > 1)
    text += ", k in " + std::to_string(plan.splits) + " parts";
  if (plan.fallback_share > 0)
    text +=
        ", " + std::to_string(std::lround(std::ceil(100 * plan.fallback_share))) + "% fell back";
  return text;
}

} // namespace tilemul
