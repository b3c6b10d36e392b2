#include <tilemul/portable/blocked_shapes.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/core/tile_grid.hpp>

#include <limits>
#include <string>

namespace tilemul::detail::portable {
namespace {

bool is_allowed(BlockedShape const &shape, Options const &options) {
  return (options.tile == 0 || options.tile == shape.tile) &&
         (options.block_rows == 0 ||
          (options.block_rows == shape.rows && options.block_cols == shape.cols));
}

/// The time for one step of k, in multiply-adds on the busiest processor.
double cost(BlockedShape const &shape, BlockedCase const &problem) {
  // What a read from scratch and a value staged from memory cost, in multiply-adds.
  constexpr double scratch_read = 1.0;
  constexpr double staged_value = 8.0;
  // Half of the registers: 16 of 32 bytes on the host (32 of 16 on Arm), 256 of 4 on a GPU.
  int const block_bytes_limit = problem.on_host ? 256 : 512;
  constexpr double spill_penalty = 2.0;
  // A GPU hides latency with threads. It has too few with a larger block or a smaller team.
  constexpr int roomy_block_bytes = 256;
  constexpr int ample_team = 128;
  constexpr double latency_penalty = 1.15;

  double const block = shape.rows * shape.cols;
  double per_entry =
      1 + scratch_read * (shape.rows + shape.cols) / block + staged_value * 2 / shape.tile;
  if (block * problem.scalar_bytes > block_bytes_limit)
    per_entry *= spill_penalty;
  else if (!problem.on_host && (block * problem.scalar_bytes > roomy_block_bytes ||
                                shape.tile * shape.tile < ample_team * block))
    per_entry *= latency_penalty;
  TileGrid const grid(problem.m, problem.n, shape.tile, problem.symmetric);
  auto const rounds = static_cast<double>(ceil_div(grid.count(), problem.processors));
  return rounds * shape.tile * shape.tile * per_entry;
}

std::string describe(int tile, int rows, int cols) {
  std::string block = "block " + std::to_string(rows) + "x" + std::to_string(cols);
  if (tile == 0)
    return block;
  return "tile " + std::to_string(tile) + (rows == 0 ? "" : " with " + block);
}

std::string list_shapes() {
  std::string list;
  int tile = 0;
  for (BlockedShape const &shape : blocked_shapes) {
    if (shape.tile == tile)
      list += ", " + std::to_string(shape.rows) + "x" + std::to_string(shape.cols);
    else
      list += (list.empty() ? "" : "; ") + describe(shape.tile, shape.rows, shape.cols);
    tile = shape.tile;
  }
  return list;
}

} // namespace

std::size_t choose_blocked_shape(BlockedCase const &problem, Options const &options) {
  std::size_t best = blocked_shapes.size();
  double best_cost = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < blocked_shapes.size(); ++index) {
    if (!is_allowed(blocked_shapes[index], options))
      continue;
    if (double const candidate = cost(blocked_shapes[index], problem); candidate < best_cost) {
      best = index;
      best_cost = candidate;
    }
  }
  if (best == blocked_shapes.size())
    reject("blocked has no ", describe(options.tile, options.block_rows, options.block_cols),
           "; it is limited to ", list_shapes());
  return best;
}

} // namespace tilemul::detail::portable
