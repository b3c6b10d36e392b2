#pragma once

// A product of users' arrays: alpha·op(A)·op(B) + beta·C.

#include <app/compute/backend.hpp>
#include <app/io/array.hpp>

#include <optional>
#include <vector>

namespace tilemul::app::product {

using io::Array;
using io::Element;
using io::Shape;

/// alpha or beta. An integer is kept apart, since a double may not hold it.
struct Factor {
  double value;
  std::optional<std::int64_t> whole;

  template <class T>
  T as() const {
    return std::is_integral_v<T> ? static_cast<T>(*whole) : static_cast<T>(value);
  }
};

struct Job {
  Array a;
  std::optional<Array> b; // none for A·Aᵀ
  std::optional<Array> c;
  bool transpose_a = false;
  bool transpose_b = false;
  Factor alpha{1, 1};
  Factor beta{0, 0};

  std::vector<Array *> arrays();
  Shape left() const { return transpose_a ? a.shape.transposed() : a.shape; }
  Shape right() const;
  /// The length of each dot product.
  Index depth() const { return left().rank == 1 ? left().rows : left().cols; }

  /// As NumPy's matmul has it. Throws InputError if the shapes do not fit.
  Shape result_shape() const;

  /// The arrays must hold T. `result` holds C if there is one.
  template <class T>
  Problem<T> problem(Array const &result) const;
};

} // namespace tilemul::app::product
