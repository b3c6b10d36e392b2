// The split path is right on any input: by itself where it can be, and through
// the FP64 tensor cores where it cannot.

#include <library/cuda/forced.hpp>

#include <cmath>

namespace tilemul::test {
namespace {

class Split : public SubjectTest {
protected:
  /// Checks the result, and tells by its bits which way it was computed.
  bool falls_back() const {
    Matrix<float> const result = result_of(call_);
    EXPECT_EQ(find_fault(call_, result), "");
    return same_bits(result, run({"Cuda", {}, Plan{"dmma", 32}}, call_).c);
  }

  /// Multiplies entry (i, j) by two to the power exponent(i, j).
  template <class Exponent>
  static void scale(Matrix<float> &matrix, Exponent const &exponent) {
    for (Index i = 0; i < matrix.rows(); ++i)
      for (Index j = 0; j < matrix.cols(); ++j)
        matrix(i, j) = std::ldexp(matrix(i, j), static_cast<int>(exponent(i, j)));
  }

  Call<float> call_ = make_call<float>({Op::gemm, 70, 90, 500}, random_);
};

TEST_P(Split, OrdinaryDataIsSplit) {
  EXPECT_FALSE(falls_back());
  std::normal_distribution<float> normal;
  call_.a.generate([&] { return std::max(normal(random_), 0.0F); });
  call_.b.generate([&] { return std::abs(normal(random_)); });
  EXPECT_FALSE(falls_back());
}

TEST_P(Split, RowsAndColumnsMayDifferInScale) {
  scale(call_.a, [](Index i, Index) { return i - 35; });
  scale(call_.b, [](Index, Index j) { return 45 - j; });
  for (Index p = 0; p < call_.a.cols(); ++p)
    call_.a(7, p) = 0;
  EXPECT_FALSE(falls_back());
}

TEST_P(Split, AFewTinyValuesAmongLargeProductsAreHarmless) {
  call_.a(3, 3) = 1e-30F;
  call_.b(9, 9) = std::numeric_limits<float>::denorm_min();
  EXPECT_FALSE(falls_back());
}

TEST_P(Split, EverySpreadAlongKIsRight) {
  Call<float> const original = call_;
  bool last = false;
  for (int spread = 2; spread <= 50; spread += 4) {
    call_ = original;
    // Every product is about 1, so that the smallest values matter as much as any.
    scale(call_.a, [&](Index, Index p) { return -(p % spread); });
    scale(call_.b, [&](Index p, Index) { return p % spread; });
    last = falls_back();
  }
  EXPECT_TRUE(last);
}

TEST_P(Split, ATinyValueThatStandsAloneFallsBack) {
  call_.a(3, 3) = 1.2345678e-9F;
  call_.b.fill(0);
  for (Index j = 0; j < call_.b.cols(); ++j)
    call_.b(j, j) = 1;
  EXPECT_TRUE(falls_back());
}

TEST_P(Split, ExtremeScalesFallBack) {
  scale(call_.a, [](Index, Index) { return -135; });
  scale(call_.b, [](Index, Index) { return 120; });
  EXPECT_TRUE(falls_back());
}

TEST_P(Split, InfAndNanFallBack) {
  call_.beta = 2; // C must be updated once, by one of the two
  call_.c.fill(1);
  for (float const special : {std::numeric_limits<float>::infinity(), poison<float>()}) {
    call_.b(499, 89) = special;
    EXPECT_TRUE(falls_back());
  }
}

class ComplexSplit : public SubjectTest {};

TEST_P(ComplexSplit, ThePartsMayDifferInScaleAndOnlyWildDataFallsBack) {
  using T = scalars::cf32;
  Call<T> call = make_call<T>({Op::gemm, 70, 90, 500}, random_);
  auto const falls_back = [&] {
    Matrix<T> const result = result_of(call);
    EXPECT_EQ(find_fault(call, result), "");
    return same_bits(result, run({"Cuda", {}, Plan{"dmma", 32}}, call).c);
  };
  for (Index p = 0; p < call.a.cols(); ++p)
    call.a(69, p).im *= 0x1p-30F;
  EXPECT_FALSE(falls_back());
  call.a(69, 499).im = std::numeric_limits<float>::infinity();
  EXPECT_TRUE(falls_back());
}

INSTANTIATE_TEST_SUITE_P(Forced, Split,
                         testing::ValuesIn(forced_subjects_of("split", ScalarType::f32)),
                         subject_name);
INSTANTIATE_TEST_SUITE_P(Forced, ComplexSplit,
                         testing::ValuesIn(forced_subjects_of("split", ScalarType::cf32)),
                         subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ComplexSplit);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Split);

} // namespace
} // namespace tilemul::test
