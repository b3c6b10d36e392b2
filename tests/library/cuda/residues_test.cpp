// The arithmetic of the path residues and of its guard, run on the host for one tile.

#include <library/cuda/hostile_data.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/cuda/guard/certificate.hpp>
#include <tilemul/cuda/guard/roundings.hpp>

#include <gtest/gtest.h>

#include <complex>

namespace tilemul::test {
namespace {

using namespace detail::cuda;
using detail::MatrixRef;

template <class T>
class Residues : public testing::Test {
protected:
  using Rounding = RoundingToIntegers<T>;
  static constexpr int parts = Moduli<T>::parts;
  static constexpr auto tables = Moduli<T>::tables();

  struct Operand {
    std::vector<int> exponents;
    std::vector<SegmentBounds> bounds;
  };

  static int length_of(Index first, Index k) {
    return static_cast<int>(std::min<Index>(k - first, segment_length));
  }

  static Operand measure(MatrixRef<T const> rows) {
    Operand operand{{}, std::vector<SegmentBounds>(detail::ceil_div(rows.cols, segment_length))};
    for (Index x = 0; x < rows.rows; ++x) {
      std::vector<Statistics<double>> segments;
      auto whole = Statistics<double>::of_zeros();
      for (Index first = 0; first < rows.cols; first += segment_length) {
        T values[segment_length] = {};
        for (int p = 0; p < length_of(first, rows.cols); ++p)
          values[p] = rows(x, first + p);
        whole.merge(segments.emplace_back(Statistics<double>::of(values)));
      }
      ScaledRow<Rounding> const row(whole);
      operand.exponents.push_back(row.exponent());
      for (std::size_t at = 0; at < segments.size(); ++at)
        operand.bounds[at].merge(
            row.bounds(segments[at], length_of(at * segment_length, rows.cols)));
    }
    return operand;
  }

  static std::vector<std::int8_t> planes_of(MatrixRef<T const> rows, Index x, int exponent) {
    std::vector<std::int8_t> residues;
    for (auto const &reducer : tables.reducers)
      for (Index p = 0; p < rows.cols; ++p) {
        std::uint64_t integers[parts];
        for (int part = 0; part < parts; ++part)
          integers[part] = std::llrint(std::ldexp(
                               reinterpret_cast<double const *>(&rows(x, p))[part], exponent)) +
                           reducer.value_bias;
        residues.push_back(static_cast<std::int8_t>(reducer.of_value(integers)));
      }
    return residues;
  }

  static std::complex<long double> dot(std::vector<std::int8_t> const &a,
                                       std::vector<std::int8_t> const &b, Index k, int level) {
    std::uint32_t residues[1][Moduli<T>::most_planes / 4] = {};
    for (int plane = 0; plane < Moduli<T>::planes(level); ++plane) {
      std::uint32_t sum = Reducer<parts>::sum_bias;
      for (Index p = plane * k; p < (plane + 1) * k; ++p)
        sum += a[p] * b[p];
      residues[0][plane / 4] |= (tables.reducers[plane].of_sum(sum) & 0xFF) << 8 * (plane % 4);
    }
    double integers[2][1] = {};
    for (int part = 0; part < parts; ++part)
      tables.reconstructors[level][part](residues, integers[part]);
    return {integers[0][0], integers[1][0]};
  }

  static std::complex<long double> widened(T x) {
    detail::Complex<double> const both(x);
    return {both.re, both.im};
  }

  /// Returns the level that the guard asks for. At that one and all above, every entry must be
  /// within the documented bound.
  static int checked_level(Call<T> const &call) {
    MatrixRef<T const> const a = call.a.within(call.a.storage.data());
    MatrixRef<T const> const b = call.b.within(call.b.storage.data()).transposed();
    Index const k = a.cols;
    Operand const of_a = measure(a);
    Operand const of_b = measure(b);
    Certificate certificate;
    for (std::size_t at = 0; at < of_a.bounds.size(); ++at)
      certificate.merge({of_a.bounds[at], of_b.bounds[at], length_of(at * segment_length, k)});
    int const lowest = certificate.level<Rounding>(k);

    for (int level = lowest; level < Rounding::levels; ++level)
      for (Index i = 0; i < a.rows; ++i)
        for (Index j = 0; j < b.rows; ++j) {
          int const s = of_a.exponents[i] + Rounding::extra_bits(level);
          int const t = of_b.exponents[j] + Rounding::extra_bits(level);
          auto error =
              dot(planes_of(a, i, s), planes_of(b, j, t), k, level) * std::ldexp(1.0L, -s - t);
          long double magnitude = 0;
          for (Index p = 0; p < k; ++p) {
            error -= widened(a(i, p)) * widened(b(j, p));
            magnitude += std::abs(widened(a(i, p)) * widened(b(j, p)));
          }
          EXPECT_LE(std::abs(error), (8 * std::sqrt(k) + 2) * 0x1p-53 * magnitude)
              << "level " << level;
        }
    return lowest;
  }

  Random random_{7};
};

using Types = testing::Types<double, scalars::cf64>;
TYPED_TEST_SUITE(Residues, Types, );

TYPED_TEST(Residues, EverySumIsReducedToASignedByte) {
  for (auto const &reducer : this->tables.reducers)
    for (int trial = 0; trial < 20'000; ++trial) {
      std::int64_t const sum = trial == 0   ? INT32_MIN
                               : trial == 1 ? INT32_MAX
                                            : static_cast<std::int32_t>(this->random_());
      auto const residue = static_cast<std::int8_t>(reducer.of_sum(sum + reducer.sum_bias));
      ASSERT_EQ((sum - residue) % reducer.modulus, 0) << sum << " modulo " << reducer.modulus;
    }
}

TYPED_TEST(Residues, OrdinaryDataNeedsTheFewestModuli) {
  for (Index const k : {128, 1000, 20'000})
    EXPECT_EQ(this->checked_level(make_call<TypeParam>({Op::gemm, 4, 3, k}, this->random_)), 0);
}

TYPED_TEST(Residues, TheLargestSumsOfEitherSignFit) {
  for (double size = 1; size < 2; size += 0.01) {
    auto call = make_call<TypeParam>({Op::gemm, 1, 2, 128}, this->random_);
    for (Index p = 0; p < 128; ++p) {
      call.a(0, p) = call.b(p, 0) = size;
      call.b(p, 1) = -size;
    }
    EXPECT_EQ(this->checked_level(call), 0);
  }
}

TYPED_TEST(Residues, HostileDataKeepsTheBoundOrIsRefused) {
  constexpr int refused = TestFixture::Rounding::levels;
  for (auto const &data : hostile_data<TypeParam>()) {
    SCOPED_TRACE(data.name);
    auto call = make_call<TypeParam>({Op::gemm, 10, 11, 400}, this->random_);
    data.change(call.a, call.b, this->random_);
    int const level = this->checked_level(call);
    if (data.fallback != Fallback::any) {
      EXPECT_EQ(level == refused, data.fallback != Fallback::none) << "level " << level;
    }
  }
}

// A single row and column make the tightest certificate, and these lie on both sides of its limit.
TYPED_TEST(Residues, TheCertificateIsSoundAtItsLimit) {
  std::vector<int> seen(TestFixture::Rounding::levels + 1);
  auto const below = [&](int limit) { return static_cast<int>(this->random_() % limit); };
  for (int trial = 0; trial < 3000; ++trial) {
    auto call = make_call<TypeParam>({Op::gemm, 1, 1, 1 + below(300)}, this->random_);
    int const spread = 1 + below(20);
    int const zeros = below(2) * below(60);
    for (Index p = 0; p < call.a.cols(); ++p) {
      call.a(0, p) = std::ldexp(below(100) < zeros ? 0 : 1, -below(spread)) * call.a(0, p);
      call.b(p, 0) = std::ldexp(1, p == 0 ? spread : 0) * call.b(p, 0);
    }
    ++seen[this->checked_level(call)];
  }
  for (int const count : seen)
    EXPECT_GT(count, 100);
}

} // namespace
} // namespace tilemul::test
