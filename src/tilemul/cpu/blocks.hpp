#pragma once

// The two ways in which one worker of multiply_direct can compute its block of C.

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/range.hpp>

namespace tilemul::detail::cpu {

/// From pieces of B that fit L1.
template <class T>
void multiply_by_pieces(Machine const &machine, Problem<T> const &problem, Range rows, Range cols);

/// Whether the product may be computed as dot products, and is faster so.
template <class T>
bool suits_dots(Microkernels<T> const &kernels, Problem<T> const &problem);

template <class T>
void multiply_by_dots(Machine const &machine, Problem<T> const &problem, Range rows, Range cols);

} // namespace tilemul::detail::cpu
