#pragma once

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/team.hpp>
#include <tilemul/plan.hpp>

namespace tilemul::detail::cpu {

/// Carries out a checked problem with work to do and a row-major C.
template <class T>
Plan multiply(Machine const &machine, Team const &team, Problem<T> const &problem);

/// The same for every product of a batch. A matrix's bits do not depend on its place in the batch.
template <class T>
Plan multiply_batch(Machine const &machine, Team const &team, Problem<T> const &problem);

} // namespace tilemul::detail::cpu
