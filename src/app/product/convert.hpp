#pragma once

// Changes of element type, and the checks that tell what a change would lose.

#include <app/io/array.hpp>

namespace tilemul::app::product {

/// Floats are rounded to nearest, and integers wrap. A float that becomes an
/// integer must pass require_whole. It needs no second copy of the array.
void convert(io::Array &array, io::Element to);
io::Array converted_copy(io::Array const &array, io::Element to);

/// The largest absolute value in a real array, rounded to a double.
double largest_magnitude(io::Array const &array);

// Each throws an InputError that names the first entry that fails.

/// Whole numbers, within the range of 64 bits.
void require_whole(io::Array const &array);
/// No finite entry that f32 would turn into infinity.
void require_f32_range(io::Array const &array);
/// Nothing but rounding errors in the imaginary parts of the diagonal, which aah drops.
void require_real_diagonal(io::Array const &array);
/// No integer that f64 would round.
void require_exact_in_f64(io::Array const &array);

} // namespace tilemul::app::product
