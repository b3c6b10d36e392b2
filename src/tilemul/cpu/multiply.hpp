#pragma once

#include <tilemul/core/problem.hpp>
#include <tilemul/cpu/machine.hpp>
#include <tilemul/cpu/team.hpp>
#include <tilemul/plan.hpp>

#include <optional>

namespace tilemul::detail::cpu {

/// Carries out a checked problem with work to do and a row-major C.
template <class T>
Plan multiply(Machine const &machine, Team const &team, Problem<T> const &problem);

/// The same for every product of a batch. A matrix's bits do not depend on its place in the batch.
template <class T>
Plan multiply_batch(Machine const &machine, Team const &team, Problem<T> const &problem);

/// The same for f16, bf16 and i8, alone or in a batch: on a matrix engine, or else widened to C's
/// type. It also takes an i32 product that an engine can compute from limbs. Returns no plan, with
/// nothing written, for any other i32 product, or if memory is short.
template <class T>
std::optional<Plan> multiply_narrow(Machine const &machine, Team const &team,
                                    Problem<T> const &problem);

} // namespace tilemul::detail::cpu
