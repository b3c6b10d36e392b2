#pragma once

// A call to the library as plain data, so that most tests need no Kokkos.

#include <tilemul/core/problem.hpp>
#include <tilemul/options.hpp>

#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

namespace tilemul::test {

namespace scalars = detail::scalars;
using detail::Index;
using detail::OutputOf;
using Random = std::mt19937_64;

/// How a matrix lies in its storage.
struct Layout {
  bool row_major = true;
  Index step = 1;    // between neighbours along the contiguous direction
  Index padding = 0; // added to the leading dimension
  Index offset = 0;  // from an aligned address
};

inline constexpr Layout row_major{true};
inline constexpr Layout col_major{false};

/// A value that spoils any result it gets into.
template <class T>
T poison() {
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(0xDEADBEEF);
  else if constexpr (detail::is_complex<T>)
    return {poison<detail::RealOf<T>>(), poison<detail::RealOf<T>>()};
  else
    return std::numeric_limits<OutputOf<T>>::quiet_NaN();
}

/// A matrix on the host. All storage round and between its entries is poison.
template <class T>
class Matrix {
public:
  Matrix() = default;

  Matrix(Index rows, Index cols, Layout layout = {}) : offset_(guard + layout.offset) {
    Index const lines = layout.row_major ? rows : cols;
    Index const leading = (layout.row_major ? cols : rows) * layout.step + layout.padding;
    shape_ = {nullptr, rows, cols, layout.row_major ? leading : layout.step,
              layout.row_major ? layout.step : leading};
    storage.assign(offset_ + lines * leading + guard, poison<T>());
  }

  Index rows() const { return shape_.rows; }
  Index cols() const { return shape_.cols; }

  /// Makes all its rows, or all its columns, the first one in memory.
  void repeat(bool rows) { (rows ? shape_.row_stride : shape_.col_stride) = 0; }

  /// The part of `storage` that the rows or columns fill, with their padding.
  Index offset() const { return offset_; }
  Index span() const { return storage.empty() ? 0 : Index(storage.size()) - offset_ - guard; }

  /// The matrix within `storage` or a copy of it.
  template <class U>
  detail::MatrixRef<U> within(U *base) const {
    return {base + offset_, shape_.rows, shape_.cols, shape_.row_stride, shape_.col_stride};
  }

  T &operator()(Index i, Index j) { return within(storage.data())(i, j); }
  T const &operator()(Index i, Index j) const { return within(storage.data())(i, j); }

  template <class Generator>
  void generate(Generator next) {
    for (Index i = 0; i < rows(); ++i)
      for (Index j = 0; j < cols(); ++j)
        (*this)(i, j) = next();
  }

  void fill(T value) {
    generate([value] { return value; });
  }

  std::vector<T> storage;

private:
  static constexpr Index guard = 64;
  detail::MatrixRef<T> shape_;
  Index offset_ = 0;
};

enum class Op { gemm, aat, aah };

/// For gemm: the two combinations of aliasing and symmetry that neither gemm nor aat has by itself.
enum class Aliasing {
  as_usual,
  b_is_a,             // op(B), which must equal op(A)ᵀ, is read from A's memory
  none_but_symmetric, // the kernel is told that the product is symmetric, which it must be
};

/// T is the library's own scalar for A and B: integers are unsigned.
template <class T>
struct Call {
  Op op = Op::gemm;
  char const *mode_a = "N";
  char const *mode_b = "N";
  OutputOf<T> alpha = 1;
  OutputOf<T> beta = 0;
  Matrix<T> a;
  Matrix<T> b; // used by gemm only
  Matrix<OutputOf<T>> c;
  Fill fill = Fill::full;
  Aliasing aliasing = Aliasing::as_usual;

  /// The call on the matrices' storage, or on copies of it.
  detail::Problem<T> problem(T const *a_storage, T const *b_storage, OutputOf<T> *c_storage) const {
    if (op == Op::gemm)
      return detail::gemm_problem(mode_a, mode_b, alpha, a.within(a_storage), b.within(b_storage),
                                  beta, c.within(c_storage));
    auto const problem_of = op == Op::aat ? detail::aat_problem<T> : detail::aah_problem<T>;
    return problem_of(mode_a, alpha, a.within(a_storage), beta, c.within(c_storage), fill);
  }

  detail::Problem<T> writing_to(Matrix<OutputOf<T>> &result) const {
    return problem(a.storage.data(), b.storage.data(), result.storage.data());
  }
};

/// All that decides a call's shapes. For aat and aah, n is m.
struct Setup {
  Op op;
  Index m;
  Index n;
  Index k;
  bool transpose_a = false;
  bool transpose_b = false;
  Layout a = {};
  Layout b = {};
  Layout c = {};
};

} // namespace tilemul::test
