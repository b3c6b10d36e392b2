#pragma once

#include <app/compute/backend.hpp>

namespace tilemul::app::product {

struct Verification {
  double error_ratio = 0; // the largest error, as a share of its limit
  Index not_finite = 0;   // entries that overflow, or that an Inf or NaN in the input reaches
  double max_abs_error = 0;
  bool is_conclusive = true; // false if the limit is too wide to mean much
};

/// Checks the result in `problem.c` against KokkosBlas. `old_c` is read unless beta is 0.
/// For a batch it has the strides of C, and the backend must be on the host.
/// Throws Error(wrong_result) if an entry fails.
template <class T>
Verification verify_product(Backend &backend, Problem<T> const &problem,
                            MatrixRef<T const> const &old_c, Kernel kernel);

} // namespace tilemul::app::product
