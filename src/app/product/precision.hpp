#pragma once

// Chooses the type that an expression is computed in.

#include <app/product/expression.hpp>
#include <app/product/multiplier.hpp>

namespace tilemul::app::product {

/// Computes in `type` if one is given. Otherwise no input is rounded, and a
/// product of integers is exact. Throws InputError where that cannot be done.
Array compute(Expression expr, std::optional<ScalarType> type, Multiplier &multiplier);

} // namespace tilemul::app::product
