#pragma once

// How often the portable kernels touch the matrices. Each access counts,
// whether or not a cache serves it. docs/program.md states the model.

#include <app/results/case.hpp>
#include <tilemul/plan.hpp>

#include <optional>

namespace tilemul::app {

struct Accesses {
  double reads;      // of entries of A and B
  double writes;     // of entries of C
  double work_items; // a GPU's threads
};

/// For one product. None for a path that has no model.
inline std::optional<Accesses> count_accesses(Op op, Shape const &shape, Plan const &plan) {
  double const entries = 1.0 * shape.m * shape.n;
  if (plan.path == "naive")
    return Accesses{2 * entries * shape.k, entries, entries};
  if (plan.path != "tiled" && plan.path != "blocked")
    return std::nullopt;

  // A tile of C reads its rows of A and its columns of B once. A·Aᵀ runs one triangle of tiles.
  double const down = detail::ceil_div(shape.m, plan.tile);
  double const across = detail::ceil_div(shape.n, plan.tile);
  double const tiles = op != Op::gemm ? down * (down + 1) / 2 : down * across;
  double const lines = op != Op::gemm ? shape.n * (down + 1) : shape.m * across + shape.n * down;
  int const block = plan.block_rows > 0 ? plan.block_rows * plan.block_cols : 1;
  return Accesses{lines * shape.k, entries, tiles * plan.tile * plan.tile / block};
}

/// In the blocked kernel, R + C values from scratch feed R·C multiply-adds.
inline double scratch_reads_per_multiply_add(RegisterBlock const &block) {
  return 1.0 / block.rows + 1.0 / block.cols;
}

} // namespace tilemul::app
