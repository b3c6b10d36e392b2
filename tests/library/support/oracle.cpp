#include <library/support/oracle.hpp>

#include <tilemul/core/problem.hpp>

#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <sstream>

namespace tilemul::test {
namespace {

using detail::is_complex;
using detail::MatrixRef;

Index between(Random &random, Index low, Index high) {
  return low + static_cast<Index>(random() % (high - low + 1));
}

bool coin(Random &random) { return between(random, 0, 1) == 1; }

/// Half of the calls are aligned throughout, as the fastest paths demand.
Layout random_layout(Random &random, bool aligned, Index packet) {
  if (aligned)
    return {coin(random), 1, packet * between(random, 0, 1), 0};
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

/// The oracle's arithmetic, which shares no code with the library's.
template <class T>
auto widened(T x) {
  if constexpr (is_complex<T>)
    return std::complex(widened(x.re), widened(x.im));
  else if constexpr (detail::is_narrow<T>)
    return widened(OutputOf<T>(x));
  else if constexpr (std::is_integral_v<T>)
    return x;
  else
    return std::conditional_t<std::is_same_v<T, float>, double, long double>(x);
}

template <class T>
class Expected {
  using Output = OutputOf<T>;
  using Real = detail::RealOf<Output>;
  using Wide = decltype(widened(T()));
  using WideReal = decltype(widened(Real()));

public:
  Wide value = 0;
  WideReal limit = 0;

  Expected(Call<T> const &call, MatrixRef<T const> a, MatrixRef<T const> b, Index i, Index j)
      : is_real_(call.op == Op::aah && i == j) {
    Index const k = call.alpha == 0 ? 0 : a.cols;
    bool const conjugates_a = call.op != Op::aat && *call.mode_a == 'C';
    bool const conjugates_b =
        call.op == Op::gemm ? *call.mode_b == 'C' : call.op == Op::aah && !conjugates_a;
    Wide sum = 0;
    WideReal magnitude = 0;
    for (Index p = 0; p < k; ++p) {
      Wide const term = factor(a(i, p), conjugates_a) * factor(b(p, j), conjugates_b);
      sum += term;
      magnitude += size(term);
    }
    Wide old = call.beta == 0 ? Wide(0) : widened(call.c(i, j));
    if constexpr (is_complex<T>)
      if (is_real_)
        old.imag(0);
    old *= widened(call.beta);
    value = widened(call.alpha) * sum + old;
    if constexpr (!std::is_integral_v<T>) {
      // The limit of docs/validation.md, with the roundings of alpha and beta.
      WideReal const roundoff = std::numeric_limits<Real>::epsilon() / 2;
      WideReal const growth = 4 * std::sqrt(WideReal(k));
      limit = roundoff * (size(widened(call.alpha)) * (16 * magnitude + growth * size(sum)) +
                          growth * size(old) + 2 * size(old)) +
              (k + 1) * WideReal(std::numeric_limits<Real>::denorm_min());
      if (detail::is_narrow<T>) // tensor cores truncate as they add
        limit += roundoff * size(widened(call.alpha)) *
                 (growth / 8 * magnitude + WideReal(k) / 2 * size(sum));
    }
  }

  bool accepts(Output actual) const {
    if constexpr (is_complex<T>) {
      if (!std::isfinite(size(value))) // which part is NaN depends on the order of the sums
        return !std::isfinite(size(widened(actual)));
      return std::abs(widened(actual) - value) <= limit && (!is_real_ || actual.im == 0);
    } else if constexpr (std::is_floating_point_v<Output>) {
      if (std::isnan(value))
        return std::isnan(actual);
      return std::isinf(value) ? actual == value : std::abs(actual - value) <= limit;
    } else {
      return actual == value;
    }
  }

private:
  static Wide factor(T x, [[maybe_unused]] bool conjugates) {
    if constexpr (is_complex<T>)
      return conjugates ? std::conj(widened(x)) : widened(x);
    else
      return widened(x);
  }

  static WideReal size(Wide x) {
    if constexpr (is_complex<T>)
      return std::abs(x.real()) + std::abs(x.imag());
    else
      return x < 0 ? -x : x;
  }

  bool is_real_;
};

template <class T>
std::ostream &operator<<(std::ostream &out, MatrixRef<T> const &x) {
  return out << x.rows << "x" << x.cols << " (strides " << x.row_stride << ", " << x.col_stride
             << ")";
}

} // namespace

template <class T>
T random_value(Random &random) {
  if constexpr (std::is_floating_point_v<OutputOf<T>>)
    return static_cast<OutputOf<T>>(std::uniform_real_distribution<double>(-1, 1)(random));
  else if constexpr (is_complex<T>)
    return {random_value<detail::RealOf<T>>(random), random_value<detail::RealOf<T>>(random)};
  else
    return static_cast<T>(random());
}

template <class T>
Call<T> make_call(Setup const &setup, Random &random) {
  Call<T> call;
  call.op = setup.op;
  call.mode_a = !setup.transpose_a ? "N" : setup.op == Op::aah ? "C" : "T";
  call.mode_b = setup.transpose_b ? "T" : "N";
  call.a = random_matrix<T>(setup.m, setup.k, setup.transpose_a, setup.a, random);
  if (setup.op == Op::gemm)
    call.b = random_matrix<T>(setup.k, setup.n, setup.transpose_b, setup.b, random);
  call.c = Matrix<OutputOf<T>>(setup.m, setup.op == Op::gemm ? setup.n : setup.m, setup.c);
  return call;
}

template <class T>
Call<T> random_call(Random &random, Index longest) {
  using Output = OutputOf<T>;
  constexpr Index packet = std::max<Index>(4, 16 / sizeof(T));
  bool const aligned = coin(random);
  auto const side = [&] {
    Index const length = between(random, 1, between(random, 0, 3) == 0 ? 8 : longest);
    return aligned && between(random, 0, 7) != 0 ? detail::round_up(length, packet) : length;
  };
  Op const op = coin(random) ? Op::gemm : is_complex<T> && coin(random) ? Op::aah : Op::aat;
  Call<T> call =
      make_call<T>({op, side(), side(), side(), coin(random), coin(random),
                    random_layout(random, aligned, packet), random_layout(random, aligned, packet),
                    random_layout(random, aligned, packet)},
                   random);
  for (char const **mode : {&call.mode_a, &call.mode_b})
    if (is_complex<T> && **mode == 'T' && coin(random))
      *mode = "C";
  if (op != Op::gemm)
    call.fill = static_cast<Fill>(between(random, 0, 2));
  if (coin(random))
    call.alpha = Output(2) * random_value<Output>(random) + Output(3);
  if (coin(random)) {
    call.beta = coin(random) ? Output(1) : random_value<Output>(random);
    call.c.generate([&] { return random_value<Output>(random); });
  }
  if constexpr (is_complex<T>)
    if (op == Op::aah)
      call.alpha.im = call.beta.im = 0;
  return call;
}

template <class T>
std::string find_fault(Call<T> const &call, Matrix<OutputOf<T>> const &result) {
  MatrixRef<T const> const a = operand(call.a, call.mode_a);
  MatrixRef<T const> const b = call.op != Op::gemm ? a.transposed() : operand(call.b, call.mode_b);
  std::ostringstream fault;
  fault.precision(17);
  fault << std::array{"gemm", "aat", "aah"}[static_cast<int>(call.op)] << " " << call.mode_a
        << call.mode_b << " of " << a << " and " << b << " into " << operand(call.c, "N")
        << ", alpha " << widened(call.alpha) << ", beta " << widened(call.beta) << ", fill "
        << static_cast<int>(call.fill) << ": ";

  Matrix<OutputOf<T>> restored = result;
  for (Index i = 0; i < result.rows(); ++i)
    for (Index j = 0; j < result.cols(); ++j) {
      if ((call.fill == Fill::lower && i < j) || (call.fill == Fill::upper && i > j))
        continue;
      if (Expected<T> const expected(call, a, b, i, j); !expected.accepts(result(i, j))) {
        fault << "C(" << i << ", " << j << ") is " << widened(result(i, j)) << ", not "
              << expected.value << " within " << expected.limit;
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

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TILEMUL_INSTANTIATE(T)                                                                     \
  template T random_value<T>(Random &);                                                            \
  template Call<T> make_call<T>(Setup const &, Random &);                                          \
  template Call<T> random_call<T>(Random &, Index);                                                \
  template std::string find_fault(Call<T> const &, Matrix<OutputOf<T>> const &);                   \
  template bool same_bits(Matrix<T> const &, Matrix<T> const &);
// NOLINTEND(bugprone-macro-parentheses)
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::test
