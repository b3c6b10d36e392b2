#pragma once

// The two ways in which one thread computes a submatrix of C without a workspace. The direct and
// split-k drivers are built on them.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// Which operands are too large to stay in a worker's L2 between uses, and so need prefetching.
struct CacheLevels {
  bool a_beyond_l2;
  bool b_beyond_l2;
  bool c_beyond_l2;
  bool c_beyond_l3; // meaning this worker's part of L3
};

/// For a worker that computes an m × n × k product in all. An operand may take half of a cache.
template <class T>
CacheLevels cache_levels(Caches const &caches, Index m, Index n, Index k) {
  constexpr Index l3_per_l2 = 16; // a generous guess at the L3 that each core has
  Index const l2_entries = caches.l2 / 2 / Index{sizeof(T)};
  Index const l3_entries = l3_per_l2 * l2_entries;
  return {m * k > l2_entries, k * n > l2_entries, m * n > l2_entries, m * n >= l3_entries};
}

/// Uses the ordinary micro-kernel, on blocks of B that fit L1.
template <class T>
void multiply_by_outer_products(Machine const &machine, Problem<T> const &problem, Range rows,
                                Range cols, CacheLevels levels);

/// Whether the product may be computed as dot products, and is faster that way.
template <class T>
bool suits_dot_products(Microkernels<T> const &kernels, Problem<T> const &problem);

/// Uses a micro-kernel whose vectors run along k. A must be row-major, and B column-major.
template <class T>
void multiply_by_dot_products(Machine const &machine, Problem<T> const &problem, Range rows,
                              Range cols);

/// Computes C(rows, cols) in the faster of the two ways.
template <class T>
void multiply_serial(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                     CacheLevels levels) {
  if (suits_dot_products(machine.microkernels<T>(), problem))
    multiply_by_dot_products(machine, problem, rows, cols);
  else
    multiply_by_outer_products(machine, problem, rows, cols, levels);
}

} // namespace tilemul::detail::cpu
