#include <tilemul/plan.hpp>

namespace tilemul {

std::string to_string(Plan const &plan) {
  std::string text(plan.path);
  if (plan.tile > 0)
    text += ", tile " + std::to_string(plan.tile);
  if (plan.block_rows > 0)
    text += ", block " + std::to_string(plan.block_rows) + "x" + std::to_string(plan.block_cols);
  if (plan.splits > 1)
    text += ", k in " + std::to_string(plan.splits) + " parts";
  return text;
}

} // namespace tilemul
