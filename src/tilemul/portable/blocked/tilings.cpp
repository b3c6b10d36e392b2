#include <tilemul/portable/blocked/tilings.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/core/tile_grid.hpp>

#include <limits>
#include <string>

namespace tilemul::detail::blocked {
namespace {

bool is_allowed(Tiling const &tiling, Options const &options) {
  return (options.tile == 0 || options.tile == tiling.tile) &&
         (options.block_rows == 0 ||
          (options.block_rows == tiling.rows && options.block_cols == tiling.cols));
}

/// The time for one step of k, in multiply-adds on the busiest processor.
double cost(Tiling const &tiling, Workload const &problem) {
  // What a read from scratch and a value staged from memory cost, in multiply-adds.
  constexpr double scratch_read = 1.0;
  constexpr double staged_value = 8.0;
  // A block spills if it takes more than half of a thread's registers.
  int const block_bytes_limit = problem.register_bytes / 2;
  constexpr double spill_penalty = 2.0;
  // A GPU hides latency with threads. It has too few if blocks are large or teams small.
  int const roomy_block_bytes = problem.register_bytes / 4;
  constexpr int ample_team = 128;
  constexpr double latency_penalty = 1.15;

  double const block = tiling.rows * tiling.cols;
  double per_entry =
      1 + scratch_read * (tiling.rows + tiling.cols) / block + staged_value * 2 / tiling.tile;
  if (block * problem.scalar_bytes > block_bytes_limit)
    per_entry *= spill_penalty;
  else if (!problem.on_host && (block * problem.scalar_bytes > roomy_block_bytes ||
                                tiling.tile * tiling.tile < ample_team * block))
    per_entry *= latency_penalty;
  TileGrid const grid(problem.m, problem.n, tiling.tile, problem.symmetric);
  auto const rounds = static_cast<double>(ceil_div(grid.count(), problem.processors));
  return rounds * tiling.tile * tiling.tile * per_entry;
}

std::string describe(int tile, int rows, int cols) {
  std::string block = "block " + std::to_string(rows) + "x" + std::to_string(cols);
  if (tile == 0)
    return block;
  return "tile " + std::to_string(tile) + (rows == 0 ? "" : " with " + block);
}

std::string list_tilings() {
  std::string list;
  int tile = 0;
  for (Tiling const &tiling : tilings) {
    if (tiling.tile == tile)
      list += ", " + std::to_string(tiling.rows) + "x" + std::to_string(tiling.cols);
    else
      list += (list.empty() ? "" : "; ") + describe(tiling.tile, tiling.rows, tiling.cols);
    tile = tiling.tile;
  }
  return list;
}

} // namespace

std::size_t choose_tiling(Workload const &problem, Options const &options) {
  std::size_t best = tilings.size();
  double best_cost = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < tilings.size(); ++index) {
    if (!is_allowed(tilings[index], options))
      continue;
    if (double const candidate = cost(tilings[index], problem); candidate < best_cost) {
      best = index;
      best_cost = candidate;
    }
  }
  if (best == tilings.size())
    reject("blocked has no ", describe(options.tile, options.block_rows, options.block_cols),
           "; it is limited to ", list_tilings());
  return best;
}

} // namespace tilemul::detail::blocked
