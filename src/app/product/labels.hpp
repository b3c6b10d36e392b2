#pragma once

#include <app/io/read_options.hpp>
#include <app/product/expression.hpp>

namespace tilemul::app::product {

/// A product pairs rows and columns by position. Throws InputError if the shapes do not fit, or if
/// two paired axes have the same labels in different orders. Notes those with different labels.
io::Notes check_labels(Expression const &expr);

} // namespace tilemul::app::product
