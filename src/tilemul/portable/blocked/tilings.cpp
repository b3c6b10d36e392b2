#include <tilemul/portable/blocked/tilings.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/core/tile_grid.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

namespace tilemul::detail::blocked {
namespace {

constexpr double spill_penalty = 2.0;

bool is_allowed(Tiling const &tiling, Options const &options) {
  return (options.tile == 0 || options.tile == tiling.tile) &&
         (options.block_rows == 0 ||
          (options.block_rows == tiling.rows && options.block_cols == tiling.cols));
}

/// The time of one multiply-add on a GPU, as a multiple of the least possible.
double gpu_slowdown(Tiling const &tiling, Workload const &problem) {
  // What a read from scratch and a value staged from memory cost, in multiply-adds.
  constexpr double scratch_read = 1.0;
  constexpr double staged_value = 8.0;
  // A GPU hides latency with threads. It has too few if blocks are large or teams small.
  constexpr int ample_team = 128;
  constexpr double latency_penalty = 1.15;

  int const block = tiling.rows * tiling.cols;
  double const slowdown =
      1 + scratch_read * (tiling.rows + tiling.cols) / block + staged_value * 2 / tiling.tile;
  if (block * problem.type.output_bytes > problem.register_bytes / 2)
    return slowdown * spill_penalty;
  bool const has_few_threads = block * problem.type.output_bytes > problem.register_bytes / 4 ||
                               tiling.tile * tiling.tile < ample_team * block;
  return has_few_threads ? slowdown * latency_penalty : slowdown;
}

/// The same on the host.
double host_slowdown(Tiling const &tiling, Workload const &problem) {
  // A core needs this many independent sums to hide the latency of its multiply-adds.
  constexpr double ample_vectors = 12;
  constexpr double staged_value = 1.0; // in multiply-adds of whole vectors

  int const vector_bytes = std::min(problem.register_bytes / 16, 64); // AVX-512 has 32 registers
  double const lanes = 1.0 * vector_bytes / problem.type.output_bytes;
  double const vectors = tiling.rows * std::ceil(tiling.cols / lanes);
  double const slowdown = std::max(vectors, ample_vectors) * lanes / (tiling.rows * tiling.cols) +
                          staged_value * lanes * 2 / tiling.tile;
  // Sixteen registers less the operands, which is all that compilers can be trusted to fill.
  return vectors > ample_vectors ? slowdown * spill_penalty : slowdown;
}

/// The time for one step of k, on the busiest processor.
double cost(Tiling const &tiling, Workload const &problem) {
  TileGrid const grid(problem.m, problem.n, tiling.tile, problem.symmetric, problem.matrices);
  auto const rounds = static_cast<double>(ceil_div(grid.count(), problem.processors));
  double const whole_tile = tiling.tile * tiling.tile;
  if (!problem.on_host)
    return rounds * whole_tile * gpu_slowdown(tiling, problem);
  // The host skips the blocks that lie outside C, and its threads take tiles as they come.
  auto const rows = static_cast<double>(round_up(problem.m, tiling.rows));
  auto const cols = static_cast<double>(round_up(problem.n, tiling.cols));
  double const largest = std::min<double>(rows, tiling.tile) * std::min<double>(cols, tiling.tile);
  double const each = problem.symmetric ? rows * (cols + std::sqrt(largest)) / 2 : rows * cols;
  double const all = each * static_cast<double>(problem.matrices);
  double const idle = largest * (problem.processors - 1) / 2; // while the last tiles end
  return std::max(largest, (all + idle) / problem.processors) * host_slowdown(tiling, problem);
}

std::string describe(int tile, int rows, int cols) {
  std::string block = "block " + std::to_string(rows) + "x" + std::to_string(cols);
  if (tile == 0)
    return block;
  return "tile " + std::to_string(tile) + (rows == 0 ? "" : " with " + block);
}

std::string list_tilings(Workload const &problem) {
  std::string list;
  int tile = 0;
  for (Tiling const &tiling : tilings) {
    if (!is_compiled(tiling, problem.on_host, problem.type))
      continue;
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
    if (!is_compiled(tilings[index], problem.on_host, problem.type) ||
        !is_allowed(tilings[index], options))
      continue;
    if (double const candidate = cost(tilings[index], problem); candidate < best_cost) {
      best = index;
      best_cost = candidate;
    }
  }
  bool const has_few = problem.type.is_complex || problem.type.is_narrow();
  if (best == tilings.size())
    reject("blocked has no ", describe(options.tile, options.block_rows, options.block_cols),
           has_few ? "; for " : ";", has_few ? problem.type.name : "", " it is limited to ",
           list_tilings(problem));
  return best;
}

} // namespace tilemul::detail::blocked
