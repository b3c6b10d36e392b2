#pragma once

// How the loop nest of staged.cpp cuts a product into blocks, and how it prefetches them.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/workspace.hpp>

namespace tilemul::detail::cpu {

/// The thread's buffer holds a packed block of B of up to this size, and then the sums.
inline constexpr Index max_staged_b_bytes = 32 << 10;

/// A StridedPrefetch that starts `offset` bytes into a block of A or of B. If several
/// blocks of rows use one B, each prefetches a part of the next B, `per_row` bytes for each row.
struct BlockPrefetch {
  bool is_of_a;
  Index offset;
  Index per_tile;
  Index per_step;
  Index per_row = 0;
};

struct Staging {
  Index panel; // the columns of C that are finished before the next ones begin
  Index group; // the products in a block
  Index mc;
  Index nc;
  Index kc;
  bool packs_b;
  Index prefetch_distance; // in blocks
  BlockPrefetch prefetches[2];
};

/// For an m × n part of each C. Neither the count nor the strides of the batch change KC, so all
/// its products are summed in the same order.
template <class T>
Staging plan_staging(Machine const &machine, Problem<T> const &problem, Index m, Index n);

} // namespace tilemul::detail::cpu
