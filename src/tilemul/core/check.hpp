#pragma once

#include <tilemul/core/overlap.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

namespace tilemul::detail {

void check_options(Options const &options, bool symmetric);
void check_operands(Footprint const &a, Footprint const &b, Footprint const &c, bool symmetric);

/// Throws std::invalid_argument for a call that no kernel may run.
template <class T>
void check(Problem<T> const &problem, Options const &options) {
  check_options(options, problem.coverage.symmetric);
  check_operands(footprint(problem.a), footprint(problem.b), footprint(problem.c),
                 problem.coverage.symmetric);
}

} // namespace tilemul::detail
