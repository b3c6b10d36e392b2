#pragma once

// Inputs that are hard for a path which rounds its operands to a fixed point.

#include <library/support/call.hpp>

#include <cmath>
#include <functional>
#include <string>

namespace tilemul::test {

/// Which tiles of C are to fall back.
enum class Fallback { none, some, all, any };

/// Turns uniform random operands, with sides of a few hundred, into other ones.
template <class T>
struct HostileData {
  std::string name;
  Fallback fallback;
  std::function<void(Matrix<T> &a, Matrix<T> &b, Random &)> change;
};

template <class T>
std::vector<HostileData<T>> hostile_data() {
  using Real = detail::RealOf<T>;
  using Limits = std::numeric_limits<Real>;
  using M = Matrix<T>;
  // Multiplies each entry (i, j) by factor(i, j).
  auto const scale = [](M &matrix, auto const &factor) {
    for (Index i = 0; i < matrix.rows(); ++i)
      for (Index j = 0; j < matrix.cols(); ++j)
        matrix(i, j) = T(static_cast<Real>(factor(i, j))) * matrix(i, j);
  };
  auto const two_to = [](Index exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); };
  auto const shift = [=](int of_a, int of_b) {
    return [=](M &a, M &b, Random &) {
      scale(a, [=](Index, Index) { return two_to(of_a); });
      scale(b, [=](Index, Index) { return two_to(of_b); });
    };
  };
  auto const log_normal = [=](double sigma) {
    return [=](M &a, M &b, Random &random) {
      std::lognormal_distribution<double> spread(0, sigma);
      for (M *const matrix : {&a, &b})
        scale(*matrix, [&](Index, Index) { return spread(random); });
    };
  };
  // Every product is about 1, so that the smallest values matter as much as any.
  auto const opposed = [=](Index spread) {
    return [=](M &a, M &b, Random &) {
      scale(a, [=](Index, Index p) { return two_to(-(p % spread)); });
      scale(b, [=](Index p, Index) { return two_to(p % spread); });
    };
  };
  auto const last_of_b = [](Real value) {
    return [=](M &, M &b, Random &) { b(b.rows() - 1, b.cols() - 1) = value; };
  };
  auto const lower = [](Index i, Index j) { return j <= i ? 1 : 0; };

  return {
      {"uniform", Fallback::none, shift(0, 0)},
      {"log-normal", Fallback::none, log_normal(1)},
      {"rows far apart in scale", Fallback::none,
       [=](M &a, M &b, Random &) {
         scale(a, [=](Index i, Index) { return i == 7 ? 0 : two_to(i % 70 - 35); });
         scale(b, [=](Index, Index j) { return two_to(45 - j % 90); });
       }},
      {"a few tiny entries", Fallback::none,
       [](M &a, M &b, Random &) {
         a(3, 3) = Real(1e-30);
         b(9, 9) = Limits::denorm_min();
       }},
      {"a zero matrix", Fallback::none, [](M &a, M &, Random &) { a.fill(0); }},
      {"sparse small integers", Fallback::none,
       [](M &a, M &b, Random &random) {
         for (M *const matrix : {&a, &b})
           matrix->generate([&] { return Real(random() % 9 == 0 ? int(random() % 99) - 49 : 0); });
       }},
      {"triangular times dense", Fallback::any, [=](M &a, M &, Random &) { scale(a, lower); }},
      {"triangular times triangular", Fallback::any,
       [=](M &a, M &b, Random &) {
         scale(a, lower);
         scale(b, lower);
       }},
      {"sparse", Fallback::any,
       [=](M &a, M &b, Random &random) {
         for (M *const matrix : {&a, &b})
           scale(*matrix, [&](Index, Index) { return random() % 20 == 0 ? 1 : 0; });
       }},
      {"a tiny entry times the identity", Fallback::any,
       [](M &a, M &b, Random &) {
         a(3, 3) = Real(1.2345678e-19);
         b.fill(0);
         for (Index j = 0; j < std::min(b.rows(), b.cols()); ++j)
           b(j, j) = 1;
       }},
      {"an exact tiny entry that leads its sum", Fallback::any,
       [](M &a, M &b, Random &) {
         a.fill(0);
         b.fill(0);
         for (Index p = 32; p < 64; ++p) {
           a(0, 0) = 1;
           a(0, p) = Real(p == 32 ? 0x1p-38 : 0x1p-27);
           b(p, 0) = Real(p == 32 ? 1 : 0x1p-27);
         }
       }},
      {"entries some way apart", Fallback::any, log_normal(2)},
      {"entries far apart", Fallback::any, log_normal(4)},
      {"large entries meet small ones, by 2^6", Fallback::any, opposed(6)},
      {"large entries meet small ones, by 2^14", Fallback::any, opposed(14)},
      {"large entries meet small ones, by 2^22", Fallback::any, opposed(22)},
      {"large entries meet small ones, by 2^44", Fallback::all, opposed(44)},
      {"subnormals", Fallback::all, shift(Limits::min_exponent - 10, Limits::max_exponent - 10)},
      {"near overflow", Fallback::all, shift(Limits::max_exponent - 20, 11)},
      {"one Inf", Fallback::some, last_of_b(Limits::infinity())},
      {"one NaN", Fallback::some, last_of_b(Limits::quiet_NaN())},
      {"one NaN times zeros", Fallback::some,
       [=](M &a, M &b, Random &random) {
         a.fill(0);
         last_of_b(Limits::quiet_NaN())(a, b, random);
       }},
  };
}

} // namespace tilemul::test
