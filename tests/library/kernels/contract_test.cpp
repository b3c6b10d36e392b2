// The BLAS rules, and inputs that have tripped other matrix libraries.

#include <library/support/subjects.hpp>

#include <tilemul/core/kernels.hpp>

namespace tilemul::test {
namespace {

class Contract : public SubjectTest {};

/// The smallest and the largest positive value.
template <class T>
std::pair<T, T> extremes() {
  using Limits = std::numeric_limits<detail::RealOf<T>>;
  if constexpr (std::is_same_v<T, half>)
    return {0x1p-24F, 65504.0F};
  else if constexpr (std::is_same_v<T, bfloat16>)
    return {0x1p-133F, 0x1.FEp127F};
  else
    return {Limits::denorm_min(), Limits::max()};
}

TEST_P(Contract, BetaZeroNeverReadsC) {
  with_type([&](auto zero) {
    for (Op const op : {Op::gemm, Op::aat})
      for (bool const transpose_a : {false, true})
        for (bool const transpose_b : {false, true})
          expect_right(
              make_call<decltype(zero)>({op, 33, 29, 37, transpose_a, transpose_b}, random_));
  });
}

TEST_P(Contract, AlphaZeroNeverReadsTheInputs) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 9, 7, 5}, random_);
    call.alpha = 0;
    call.a.fill(poison<T>());
    call.b.fill(poison<T>());
    EXPECT_EQ(result_of(call)(8, 6), OutputOf<T>(0));
    call.beta = 2;
    call.c.fill(3);
    EXPECT_EQ(result_of(call)(8, 6), OutputOf<T>(6));
    expect_right(call);
  });
}

TEST_P(Contract, NoDepthScalesC) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::aat, 19, 19, 0, false, false, {}, {}, col_major}, random_);
    call.beta = 2;
    call.c.fill(3);
    EXPECT_EQ(result_of(call)(18, 0), OutputOf<T>(6));
    for (Fill const fill : {Fill::full, Fill::lower, Fill::upper}) {
      call.fill = fill;
      expect_right(call);
    }
  });
}

TEST_P(Contract, TheImaginaryPartsOfAHermitianDiagonalAreNeverRead) {
  if (!signature(GetParam().type).is_complex)
    GTEST_SKIP() << "a real matrix has none";
  with_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (detail::is_complex<T>)
      for (Index const k : {0, 5}) {
        Call<T> call = make_call<T>({Op::aah, 19, 19, k}, random_);
        call.beta = 2;
        call.c.fill({3, 1});
        call.c(7, 7).im = poison<T>().im;
        expect_right(call);
      }
  });
}

TEST_P(Contract, ARealBetaScalesEachPartAlone) {
  if (!signature(GetParam().type).is_complex)
    GTEST_SKIP() << "a real entry has one part";
  with_type([&](auto zero) {
    using T = decltype(zero);
    if constexpr (detail::is_complex<T>) {
      Call<T> call = make_call<T>({Op::gemm, 9, 29, 5}, random_);
      call.a.fill(0);
      call.beta = 2;
      call.c.fill({poison<T>().re, 3});
      EXPECT_EQ(result_of(call)(4, 1).im, 6);
    }
  });
}

TEST_P(Contract, AnEmptyCIsLeftAlone) {
  with_type([&](auto zero) {
    expect_right(make_call<decltype(zero)>({Op::gemm, 0, 5, 3}, random_));
    expect_right(make_call<decltype(zero)>({Op::gemm, 5, 0, 3}, random_));
    expect_right(make_call<decltype(zero)>({Op::aat, 0, 0, 3}, random_));
  });
}

TEST_P(Contract, OneColumnOfAWiderMatrix) {
  with_type([&](auto zero) {
    Layout const wide{true, 1, 6, 2};
    expect_right(
        make_call<decltype(zero)>({Op::gemm, 13, 1, 11, false, false, wide, wide, wide}, random_));
  });
}

TEST_P(Contract, VeryLongSides) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    expect_right(make_call<T>({Op::gemm, 2, 131072, 3}, random_));
    expect_right(make_call<T>({Op::gemm, 131072, 2, 3}, random_));
    expect_right(make_call<T>({Op::gemm, 2, 3, 131072}, random_));
    expect_right(make_call<T>({Op::aat, 5, 5, 131072}, random_));
  });
}

TEST_P(Contract, MoreThan65535TilesAlongOneSide) {
  if (is_host(GetParam().method.space))
    GTEST_SKIP() << "only a GPU limits the sides of its grid";
  with_type([&](auto zero) {
    constexpr Index length = 65537 * 32;
    expect_right(make_call<decltype(zero)>({Op::gemm, length, 2, 1}, random_));
    expect_right(make_call<decltype(zero)>({Op::gemm, 2, length, 1}, random_));
  });
}

TEST_P(Contract, TimesTheIdentityIsExact) {
  if (detail::row(GetParam().method.options.kernel).accuracy != detail::Accuracy::native)
    GTEST_SKIP() << "this kernel does not promise exact products";
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 70, 90, 90}, random_);
    std::tie(call.a(3, 4), call.a(4, 4)) = extremes<T>();
    call.b.fill(0);
    for (Index i = 0; i < call.b.rows(); ++i)
      call.b(i, i) = 1;
    auto expected = call.c;
    for (Index i = 0; i < expected.rows(); ++i)
      for (Index j = 0; j < expected.cols(); ++j)
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8_t is a number
        expected(i, j) = OutputOf<T>(call.a(i, j));
    EXPECT_TRUE(same_bits(result_of(call), expected));
  });
}

TEST_P(Contract, RepeatsGiveTheSameBits) {
  with_type([&](auto zero) {
    for (Op const op : {Op::gemm, Op::aat}) {
      auto const call = make_call<decltype(zero)>({op, 40, 50, 3000}, random_);
      auto const first = result_of(call);
      for (int repeat = 0; repeat < 3; ++repeat)
        EXPECT_TRUE(same_bits(result_of(call), first));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Kernels, Contract, testing::ValuesIn(kernel_subjects()), subject_name);

} // namespace
} // namespace tilemul::test
