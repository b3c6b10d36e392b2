#pragma once

// The three ways to cut a product into terms for the micro-kernels. Whichever
// thread takes a term, an entry's terms are added in the same order.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/team.hpp>

namespace tilemul::detail::cpu {

/// What a driver works with.
struct Resources {
  Machine const &machine;
  Team const &team;
  int workers;
};

/// For small and skinny products: each worker takes a block of C, and reads A
/// where it lies. Allocates nothing.
template <class T>
void multiply_direct(Resources const &resources, Problem<T> const &problem);

/// For large products: B is packed in blocks that fit L2. Returns
/// false, with nothing written, if there is no memory for them.
template <class T>
bool multiply_packed(Resources const &resources, Problem<T> const &problem);

/// For a small C and a long k: each of `parts` of k is summed into a C of its
/// own. Returns false, with nothing written, if there is no memory for those.
template <class T>
bool multiply_split(Resources const &resources, Problem<T> const &problem, Index parts);

} // namespace tilemul::detail::cpu
