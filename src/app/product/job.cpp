#include <app/product/job.hpp>

#include <app/support/errors.hpp>

#include <fmt/core.h>

namespace tilemul::app::product {
namespace {

/// Each inner dimension, if the operand is taken as it is stored or transposed.
Index inner_of_left(Shape const &a, bool transposed) {
  return a.rank == 1 || transposed ? a.rows : a.cols;
}
Index inner_of_right(Shape const &b, bool transposed) {
  return b.rank == 2 && transposed ? b.cols : b.rows;
}

std::string advice_on_transposes(Job const &job) {
  auto const change = [](bool given, char const *flag) {
    return fmt::format("{} --transpose-{}", given ? "without" : "with", flag);
  };
  auto const fits = [&](bool flip_a, bool flip_b) {
    return inner_of_left(job.a.shape, job.transpose_a != flip_a) ==
           inner_of_right(job.b->shape, job.transpose_b != flip_b);
  };
  std::string const a = change(job.transpose_a, "a");
  std::string const b = change(job.transpose_b, "b");
  if (fits(true, false))
    return "they would fit " + (fits(false, true) ? a + " or " + b : a);
  if (fits(false, true))
    return "they would fit " + b;
  return fits(true, true) ? "they would fit " + a + " and " + b : "no transpose would fit";
}

std::string describe(Array const &array, bool transposed) {
  if (transposed && array.shape.rank == 2)
    return fmt::format("{} transposed is {}", array.name, to_string(array.shape.transposed()));
  return fmt::format("{} is {}", array.name, to_string(array.shape));
}

/// Text has no vectors, so a row or a column may stand for one.
bool can_be_added(Shape const &c, Shape const &result) {
  if (c.rank == 2 && result.rank == 2)
    return c.rows == result.rows && c.cols == result.cols;
  auto const is_line = [](Shape const &shape) { return shape.rows == 1 || shape.cols == 1; };
  return is_line(c) && is_line(result) && c.count() == result.count();
}

} // namespace

std::vector<Array *> Job::arrays() {
  std::vector<Array *> all{&a};
  for (std::optional<Array> *const array : {&b, &c})
    if (*array)
      all.push_back(&**array);
  return all;
}

Shape Job::right() const {
  if (!b)
    return left().transposed();
  return transpose_b ? b->shape.transposed() : b->shape;
}

Shape Job::result_shape() const {
  if (depth() != right().rows)
    throw InputError(fmt::format("the inner dimensions differ: {} and {}; {}",
                                 describe(a, transpose_a), describe(*b, transpose_b),
                                 advice_on_transposes(*this)));
  Index const m = left().rank == 1 ? 1 : left().rows;
  Index const n = right().cols;
  int const rank = left().rank + right().rank - 2;
  Shape const shape = rank == 2 ? Shape{m, n, rank} : Shape{m * n, 1, rank};
  if (!is_addressable(shape))
    throw EnvironmentError("the result would be " + to_string(shape) + ", which no memory holds");
  if (c && !can_be_added(c->shape, shape))
    throw InputError(
        fmt::format("--add: {}, but the product is {}", describe(*c, false), to_string(shape)));
  return shape;
}

template <class T>
Problem<T> Job::problem(Array const &result) const {
  auto const oriented = [](MatrixRef<T const> const &matrix, bool transposed) {
    return transposed ? matrix.transposed() : matrix;
  };
  // A vector is a row on the left and a column on the right.
  MatrixRef<T const> const x = oriented(a.matrix<T const>(), a.shape.rank == 1 || transpose_a);
  MatrixRef<T const> const y =
      b ? oriented(b->matrix<T const>(), b->shape.rank == 2 && transpose_b) : x.transposed();
  MatrixRef<T> const z =
      result.shape.rank == 2 ? result.matrix<T>() : row_major(result.data<T>(), x.rows, y.cols);
  return {alpha.as<T>(), x, y,
          beta.as<T>(),  z, {b ? detail::Structure::general : detail::Structure::symmetric}};
}

template Problem<float> Job::problem(Array const &) const;
template Problem<double> Job::problem(Array const &) const;
template Problem<std::uint32_t> Job::problem(Array const &) const;

} // namespace tilemul::app::product
