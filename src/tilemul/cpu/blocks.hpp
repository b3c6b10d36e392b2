#pragma once

// The two ways in which a worker can compute a block of C without a workspace.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// The operands of which a worker reads more than its L2 keeps from one use to the next.
struct Far {
  bool a;
  bool b;
  bool c;
  bool c_outgrows_l3; // or one worker's part of L3
};

/// For a worker whose whole share of the product is m × n × k.
template <class T>
Far far_operands(Caches const &caches, Index m, Index n, Index k) {
  Index const room = caches.l2 / 2 / Index{sizeof(T)};
  Index const room_in_l3 = 16 * room; // a generous guess: L3 grows with the cores
  return {m * k > room, k * n > room, m * n > room, m * n >= room_in_l3};
}

/// From pieces of B that fit L1.
template <class T>
void multiply_by_pieces(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                        Far far);

/// Whether the product may be computed as dot products, and is faster so.
template <class T>
bool suits_dots(Microkernels<T> const &kernels, Problem<T> const &problem);

template <class T>
void multiply_by_dots(Machine const &machine, Problem<T> const &problem, Range rows, Range cols);

/// In the faster way.
template <class T>
void multiply_block(Machine const &machine, Problem<T> const &problem, Range rows, Range cols,
                    Far far) {
  if (suits_dots(machine.microkernels<T>(), problem))
    multiply_by_dots(machine, problem, rows, cols);
  else
    multiply_by_pieces(machine, problem, rows, cols, far);
}

} // namespace tilemul::detail::cpu
