#include <library/support/oracle.hpp>

#include <tilemul/core/problem.hpp>

#include <cmath>
#include <cstring>
#include <sstream>

namespace tilemul::test {
namespace {

using detail::MatrixRef;

Index between(Random &random, Index low, Index high) {
  return low + static_cast<Index>(random() % (high - low + 1));
}

bool coin(Random &random) { return between(random, 0, 1) == 1; }

/// Half of the calls are aligned throughout, as the fastest paths demand.
Layout random_layout(Random &random, bool aligned) {
  if (aligned)
    return {coin(random), 1, 4 * between(random, 0, 1), 0};
  return {coin(random), coin(random) ? 1 : between(random, 1, 3), between(random, 0, 3),
          between(random, 0, 3)};
}

template <class T>
Matrix<T> random_matrix(Index rows, Index cols, bool transpose, Layout layout, Random &random) {
  Matrix<T> matrix(transpose ? cols : rows, transpose ? rows : cols, layout);
  matrix.generate([&] { return random_value<T>(random); });
  return matrix;
}

template <class T>
MatrixRef<T const> operand(Matrix<T> const &matrix, char const *mode) {
  MatrixRef<T const> const ref = matrix.within(matrix.storage.data());
  return mode[0] == 'N' ? ref : ref.transposed();
}

template <class T>
struct Expected {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double,
                                  std::conditional_t<std::is_same_v<T, double>, long double, T>>;
  Wide value = 0;
  Wide limit = 0;

  Expected(Call<T> const &call, MatrixRef<T const> a, MatrixRef<T const> b, Index i, Index j) {
    Index const k = call.alpha == 0 ? 0 : a.cols;
    Wide sum = 0;
    Wide magnitude = 0;
    for (Index p = 0; p < k; ++p) {
      Wide const term = Wide(a(i, p)) * b(p, j);
      sum += term;
      if constexpr (std::is_floating_point_v<T>)
        magnitude += std::abs(term);
    }
    Wide const old = call.beta == 0 ? Wide(0) : Wide(call.beta) * call.c(i, j);
    value = call.alpha * sum + old;
    if constexpr (std::is_floating_point_v<T>) {
      // The limit of docs/validation.md, with the roundings of alpha and beta.
      Wide const roundoff = std::numeric_limits<T>::epsilon() / 2;
      Wide const growth = 4 * std::sqrt(Wide(k));
      limit = roundoff * (std::abs(call.alpha) * (16 * magnitude + growth * std::abs(sum)) +
                          growth * std::abs(old) + 2 * std::abs(old)) +
              (k + 1) * Wide(std::numeric_limits<T>::denorm_min());
    }
  }

  bool accepts(T actual) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value))
        return std::isnan(actual);
      return std::isinf(value) ? actual == value : std::abs(actual - value) <= limit;
    } else {
      return actual == value;
    }
  }
};

template <class T>
std::ostream &operator<<(std::ostream &out, MatrixRef<T> const &x) {
  return out << x.rows << "x" << x.cols << " (strides " << x.row_stride << ", " << x.col_stride
             << ")";
}

} // namespace

template <class T>
T random_value(Random &random) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(std::uniform_real_distribution<double>(-1, 1)(random));
  else
    return static_cast<T>(random());
}

template <class T>
Call<T> make_call(Setup const &setup, Random &random) {
  Call<T> call;
  call.op = setup.op;
  call.mode_a = setup.transpose_a ? "T" : "N";
  call.mode_b = setup.transpose_b ? "T" : "N";
  call.a = random_matrix<T>(setup.m, setup.k, setup.transpose_a, setup.a, random);
  if (setup.op == Op::gemm)
    call.b = random_matrix<T>(setup.k, setup.n, setup.transpose_b, setup.b, random);
  call.c = Matrix<T>(setup.m, setup.op == Op::gemm ? setup.n : setup.m, setup.c);
  return call;
}

template <class T>
Call<T> random_call(Random &random, Index longest) {
  bool const aligned = coin(random);
  auto const side = [&] {
    Index const length = between(random, 1, between(random, 0, 3) == 0 ? 8 : longest);
    return aligned && between(random, 0, 7) != 0 ? detail::round_up(length, 4) : length;
  };
  Call<T> call = make_call<T>({coin(random) ? Op::gemm : Op::aat, side(), side(), side(),
                               coin(random), coin(random), random_layout(random, aligned),
                               random_layout(random, aligned), random_layout(random, aligned)},
                              random);
  if (call.op == Op::aat)
    call.fill = static_cast<Fill>(between(random, 0, 2));
  if (coin(random))
    call.alpha = T(2) * random_value<T>(random) + T(3);
  if (coin(random)) {
    call.beta = coin(random) ? T(1) : random_value<T>(random);
    call.c.generate([&] { return random_value<T>(random); });
  }
  return call;
}

template <class T>
std::string find_fault(Call<T> const &call, Matrix<T> const &result) {
  MatrixRef<T const> const a = operand(call.a, call.mode_a);
  MatrixRef<T const> const b = call.op == Op::aat ? a.transposed() : operand(call.b, call.mode_b);
  std::ostringstream fault;
  fault.precision(17);
  fault << (call.op == Op::aat ? "aat" : "gemm") << " of " << a << " and " << b << " into "
        << operand(call.c, "N") << ", alpha " << call.alpha << ", beta " << call.beta << ", fill "
        << static_cast<int>(call.fill) << ": ";

  Matrix<T> restored = result;
  for (Index i = 0; i < result.rows(); ++i)
    for (Index j = 0; j < result.cols(); ++j) {
      if ((call.fill == Fill::lower && i < j) || (call.fill == Fill::upper && i > j))
        continue;
      if (Expected<T> const expected(call, a, b, i, j); !expected.accepts(result(i, j))) {
        fault << "C(" << i << ", " << j << ") is " << result(i, j) << ", not " << expected.value
              << " within " << expected.limit;
        return fault.str();
      }
      restored(i, j) = call.c(i, j);
    }
  return same_bits(restored, call.c) ? "" : fault.str() + "wrote outside its part of C";
}

template <class T>
bool same_bits(Matrix<T> const &x, Matrix<T> const &y) {
  return x.storage.size() == y.storage.size() &&
         std::memcmp(x.storage.data(), y.storage.data(), x.storage.size() * sizeof(T)) == 0;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template T random_value<T>(Random &);                                                            \
  template Call<T> make_call<T>(Setup const &, Random &);                                          \
  template Call<T> random_call<T>(Random &, Index);                                                \
  template std::string find_fault(Call<T> const &, Matrix<T> const &);                             \
  template bool same_bits(Matrix<T> const &, Matrix<T> const &);
TILEMUL_INSTANTIATE(float)
TILEMUL_INSTANTIATE(double)
TILEMUL_INSTANTIATE(std::uint32_t)

} // namespace tilemul::test
