#pragma once

#include <app/product/expression.hpp>
#include <app/product/multiplier.hpp>

namespace tilemul::app::product {

/// The exact product of integers: as i32 if the inputs' types and the result fit
/// that, else as i64. Throws an InputError that names an overflow.
Array exact_product(Expression expr, Multiplier &multiplier);

} // namespace tilemul::app::product
