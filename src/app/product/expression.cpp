#include <app/product/expression.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::product {
namespace {

/// Each inner dimension, if the operand is taken as it is stored or transposed.
Index inner_of_left(Extents const &a, bool transposed) {
  return a.rank == 1 || transposed ? a.rows : a.cols;
}
Index inner_of_right(Extents const &b, bool transposed) {
  return b.rank >= 2 && transposed ? b.cols : b.rows;
}

std::string advice_on_transposes(Expression const &expr) {
  auto const change = [](bool given, char const *flag) {
    return fmt::format("{} --transpose-{}", given ? "without" : "with", flag);
  };
  auto const fits = [&](bool flip_a, bool flip_b) {
    return inner_of_left(expr.a.extents, expr.transpose_a != flip_a) ==
           inner_of_right(expr.b->extents, expr.transpose_b != flip_b);
  };
  std::string const a = change(expr.transpose_a, "a");
  std::string const b = change(expr.transpose_b, "b");
  if (fits(true, false))
    return "they would fit " + (fits(false, true) ? a + " or " + b : a);
  if (fits(false, true))
    return "they would fit " + b;
  return fits(true, true) ? "they would fit " + a + " and " + b : "no transpose would fit";
}

std::string describe(Array const &array, bool transposed) {
  if (transposed && array.extents.rank >= 2)
    return fmt::format("{} transposed is {}", array.name, to_string(array.extents.transposed()));
  return fmt::format("{} is {}", array.name, to_string(array.extents));
}

/// Text files cannot mark a vector as such, so a single row or column counts as one.
bool can_be_added(Extents const &c, Extents const &result) {
  if (c.rank == result.rank && c.rank >= 2)
    return c.rows == result.rows && c.cols == result.cols && c.matrices == result.matrices;
  auto const is_vector = [](Extents const &extents) {
    return extents.rank < 3 && (extents.rows == 1 || extents.cols == 1);
  };
  return is_vector(c) && is_vector(result) && c.count() == result.count();
}

/// As in NumPy, a batch of one is repeated to match the other.
Index count_products(Expression const &expr) {
  Index const left = expr.left().matrices;
  Index const right = expr.right().matrices;
  if (left != right && left != 1 && right != 1)
    throw InputError(fmt::format("the batches differ: {} holds {} matrices and {} holds {}; the "
                                 "counts must be equal, or one of them 1",
                                 expr.a.name, left, expr.b->name, right));
  return left == 1 ? right : left;
}

/// A factor with a single matrix is shared by the whole batch.
Index stride_of_factor(Array const &factor) {
  return factor.extents.matrices == 1 ? 0 : factor.matrix_stride();
}

/// The matrices of m × n that the result holds.
template <class T>
BatchRef<T> products_in(Array const &result, bool is_batch, Index m, Index n) {
  MatrixRef<T> const matrix = result.matrix<T>();
  if (result.extents.rank == 3)
    return {matrix, result.extents.matrices, result.matrix_stride()};
  if (is_batch) // each product is a vector, and has one row of the result
    return {
        {matrix.data, m, n, matrix.col_stride, matrix.col_stride}, matrix.rows, matrix.row_stride};
  return result.extents.rank == 2 ? matrix : row_major(matrix.data, m, n);
}

} // namespace

std::vector<Array *> Expression::arrays() {
  std::vector<Array *> all{&a};
  for (std::optional<Array> *const array : {&b, &c})
    if (*array)
      all.push_back(&**array);
  return all;
}

Extents Expression::right() const {
  if (!b)
    return left().transposed();
  return transpose_b ? b->extents.transposed() : b->extents;
}

Extents Expression::result_extents() const {
  if (depth() != right().rows)
    throw InputError(fmt::format("the inner dimensions differ: {} and {}; {}",
                                 describe(a, transpose_a), describe(*b, transpose_b),
                                 advice_on_transposes(*this)));
  Index const m = left().rank == 1 ? 1 : left().rows;
  Index const n = right().cols;
  Index const count = count_products(*this);
  // A vector takes one dimension from each product, and a batch adds one in front.
  int const rank = std::min(left().rank, 2) + std::min(right().rank, 2) - 2;
  Extents extents = rank == 2 ? Extents{m, n, rank} : Extents{m * n, 1, rank};
  if (is_batch())
    extents = rank == 2 ? Extents{m, n, 3, count} : Extents{count, m * n, 2};
  if (!is_addressable(extents))
    throw EnvironmentError("the result would be " + to_string(extents) + ", which no memory holds");
  if (c && !can_be_added(c->extents, extents))
    throw InputError(
        fmt::format("--add: {}, but the product is {}", describe(*c, false), to_string(extents)));
  return extents;
}

template <class T>
Problem<T> Expression::problem(Array const &result) const {
  using Output = OutputOf<T>;
  auto const oriented = [](MatrixRef<T const> const &matrix, bool transposed) {
    return transposed ? matrix.transposed() : matrix;
  };
  // A vector is a row on the left and a column on the right.
  MatrixRef<T const> const x = oriented(a.matrix<T const>(), a.extents.rank == 1 || transpose_a);
  MatrixRef<T const> const y =
      b ? oriented(b->matrix<T const>(), b->extents.rank >= 2 && transpose_b) : x.transposed();
  BatchRef<Output> const z = products_in<Output>(result, is_batch(), x.rows, y.cols);
  detail::Batch const batch{z.count, stride_of_factor(a), stride_of_factor(b ? *b : a), z.stride};
  detail::Coverage const coverage{b ? detail::Structure::general : detail::Structure::symmetric};
  Problem<T> whole{alpha.as<Output>(), x,           y,    beta.as<Output>(), z.first,
                   coverage,           conjugation, batch};
  if (is_hermitian && is_complex<T>) {
    bool const conjugates_left = transpose_a && a.extents.rank >= 2;
    whole.coverage.structure = detail::Structure::hermitian;
    whole.conjugation = {conjugates_left, !conjugates_left};
  }
  return whole;
}

#define TILEMUL_INSTANTIATE(T) template Problem<T> Expression::problem(Array const &) const;
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::product
