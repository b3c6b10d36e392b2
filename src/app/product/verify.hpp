#pragma once

#include <app/compute/backend.hpp>

namespace tilemul::app::product {

/// Checks the result in `problem.c` against KokkosBlas, and returns the largest error as a share
/// of its limit. `old_c` is read unless beta is 0. Throws Error(wrong_result) if an entry fails.
template <class T>
double verify_product(Backend &backend, Problem<T> const &problem, MatrixRef<T const> const &old_c,
                      Kernel kernel);

} // namespace tilemul::app::product
