#pragma once

#include "cases.hpp"

#include <app/backends/entries.hpp>
#include <app/validation/limits.hpp>
#include <tilemul/core/problem.hpp>

#include <cmath>
#include <limits>

namespace tilemul::bench {

/// A random matrix. Integers are cut to a signed type of the given width.
template <class T>
struct RandomEntries {
  app::Generator generator;
  int integer_bits;
  Data data;
  bool is_left;

  KOKKOS_FUNCTION T operator()(Index /*matrix*/, Index i, Index j) const {
    using Wide = app::OutputOf<T>;
    Wide const value = generator.at<Wide>(i, j);
    if constexpr (std::is_integral_v<T>)
      return static_cast<T>(static_cast<std::int32_t>(value) >> (32 - integer_bits));
    else
      return Wide(static_cast<app::RealOf<Wide>>(factor(i, j))) * value;
  }

  KOKKOS_FUNCTION double factor(Index i, Index j) const {
    constexpr int spread = 50; // bits
    auto const uniform = [&](Index draw) { return generator.of_matrix(draw).at<double>(i, j); };
    switch (data) {
    case Data::uniform: break;
    case Data::log_normal: // by the Box–Muller transform
      return exp(sqrt(-2 * log(fabs(uniform(1)))) * cos(M_PI * uniform(2)));
    case Data::triangular: return is_left && j > i ? 0 : 1;
    case Data::opposed: return ldexp(1.0, static_cast<int>(is_left ? -(j % spread) : i % spread));
    }
    return 1;
  }
};

/// The matrices of a case, in the space's memory.
template <class Space, class T>
class Product {
public:
  Product(Case const &c, Layout layout) : left_(entries(1, c)), right_(entries(2, c)) {
    auto const [m, n, k] = c.size;
    bool const col = layout == Layout::col;
    Index const step = layout == Layout::strided ? 2 : 1;
    bool const transpose_a = c.trans == Trans::tn || c.trans == Trans::tt;
    bool const transpose_b = c.trans == Trans::nt || c.trans == Trans::tt;

    auto const a = allocate<T>(m, k, col != transpose_a, step);
    app::Assign<Space, T, RandomEntries<T>>(a, left_).run(Space{}, "a");
    auto b = a.transposed();
    if (c.op == Op::gemm) {
      b = allocate<T>(k, n, (col || layout == Layout::mixed) != transpose_b, step);
      app::Assign<Space, T, RandomEntries<T>>(b, right_).run(Space{}, "b");
    }
    problem = {1,
               a.as_const(),
               b.as_const(),
               0,
               allocate<Output>(m, n, col, step),
               {c.op == Op::gemm  ? detail::Structure::general
                : c.op == Op::aat ? detail::Structure::symmetric
                                  : detail::Structure::hermitian},
               {false, c.op == Op::aah}};
  }

  /// Whether entries along C's diagonal and far from it are within the limit of
  /// docs/validation.md. `tilemul compare` checks them all.
  bool samples_are_right() const {
    int const samples = problem.k() > 100'000 ? 2 : 8; // the host computes each
    for (int sample = 0; sample < samples; ++sample) {
      Index const i = (problem.m() - 1) * sample / (samples - 1);
      Index const j = (problem.n() - 1) * sample / (samples - 1);
      if (!is_right(i, j) || !is_right(i, problem.n() - 1 - j))
        return false;
    }
    return true;
  }

  detail::Problem<T> problem;

private:
  using Memory = typename Space::memory_space;
  using Output = app::OutputOf<T>;

  static RandomEntries<T> entries(int which, Case const &c) {
    return {{app::scramble(which),
             std::is_integral_v<T> ? 0 : std::numeric_limits<app::RealOf<Output>>::digits, 0,
             app::is_complex<T>},
            c.integer_bits,
            c.data,
            which == 1};
  }

  template <class Entry>
  detail::MatrixRef<Entry> allocate(Index rows, Index cols, bool col_major, Index step) {
    auto *const data = reinterpret_cast<Entry *>(
        storage_.emplace_back("matrix", rows * cols * step * sizeof(Entry)).data());
    if (col_major)
      return {data, rows, cols, step, rows * step};
    return {data, rows, cols, cols * step, step};
  }

  bool is_right(Index i, Index j) const {
    Output value = 0;
    Kokkos::deep_copy(value, Kokkos::View<Output, Memory>(&problem.c(i, j)));
    using Sum = app::Widest<Output>;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
    auto const widened = [](T entry) { return Sum(static_cast<Output>(entry)); };
    Sum sum = 0;
    double magnitude = 0;
    for (Index p = 0; p < problem.k(); ++p) {
      Sum const left = widened(left_(0, i, p));
      Sum const right = widened(problem.coverage.has_symmetry() ? left_(0, j, p) : right_(0, p, j));
      sum += left * app::conjugate_if(problem.conjugation.b, right);
      magnitude += double(app::one_norm(left) * app::one_norm(right));
    }
    app::Limit limit = sizeof(T) == 2 ? app::truncated_sum_limit(problem.k())
                                      : app::random_data_limit<Output, Sum>(problem.k());
    limit.diagonal_grows = app::is_complex<T> && problem.coverage.has_symmetry();
    return app::distance(value, sum) <= limit(magnitude, double(app::one_norm(sum)), i == j);
  }

  RandomEntries<T> left_;
  RandomEntries<T> right_;
  std::vector<Kokkos::View<char *, Memory>> storage_;
};

} // namespace tilemul::bench
