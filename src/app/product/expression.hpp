#pragma once

// A product of users' arrays: alpha·op(A)·op(B) + beta·C.

#include <app/compute/backend.hpp>
#include <app/io/array.hpp>

#include <optional>
#include <vector>

namespace tilemul::app::product {

using io::Array;
using io::Element;
using io::Extents;

/// alpha or beta. A whole number is also kept as an integer, which a double might round.
struct Coefficient {
  double value;
  std::optional<std::int64_t> whole;

  template <class T>
  T as() const {
    return std::is_integral_v<T> ? static_cast<RealOf<T>>(*whole) : static_cast<RealOf<T>>(value);
  }
};

struct Expression {
  Array a;
  std::optional<Array> b; // none for A·Aᵀ
  std::optional<Array> c;
  bool transpose_a = false;
  bool transpose_b = false;
  Coefficient alpha{1, 1};
  Coefficient beta{0, 0};
  detail::Conjugation conjugation = {}; // if there is a B
  bool is_hermitian = false;            // A·Aᴴ in place of A·Aᵀ

  std::vector<Array *> arrays();
  Extents left() const { return transpose_a ? a.extents.transposed() : a.extents; }
  Extents right() const;
  /// Whether a factor is a batch. The other is then a batch too, or is used for each of its
  /// matrices.
  bool is_batch() const { return left().rank == 3 || right().rank == 3; }
  /// The length of each dot product.
  Index depth() const { return left().rank == 1 ? left().rows : left().cols; }

  /// As NumPy's matmul has it. Throws InputError if the shapes do not fit.
  Extents result_extents() const;

  /// A and B must hold T, and `result` its output type. It holds C if there is one.
  template <class T>
  Problem<T> problem(Array const &result) const;
};

} // namespace tilemul::app::product
