// Seeded random calls, and the properties that every path must have.

#include <library/support/subjects.hpp>

#include <tilemul/portable/blocked/tilings.hpp>

namespace tilemul::test {
namespace {

class Property : public SubjectTest {};

TEST_P(Property, RandomCallsAreRight) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (int trial = 0; trial < 40 && !HasFailure(); ++trial)
      expect_right(random_call<T>(random_, 72));
    for (int trial = 0; trial < 6 && !HasFailure(); ++trial)
      expect_right(random_call<T>(random_, 300));
  });
}

TEST_P(Property, RaggedSizesAreRightWithAndWithoutAlignment) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Layout const odd{true, 1, 1, 1};
    expect_right(make_call<T>({Op::gemm, 131, 67, 45, false, false, odd, odd, odd}, random_));
    expect_right(make_call<T>({Op::gemm, 260, 140, 36}, random_));
    expect_right(make_call<T>({Op::aat, 260, 260, 20, true}, random_));
    if (GetParam().method.forced) {
      // Deep enough to go round every pipeline twice.
      expect_right(make_call<T>({Op::gemm, 140, 260, 1100}, random_));
      // Edge tiles that are half full, and one row or column more.
      expect_right(make_call<T>({Op::gemm, 96, 97, 150}, random_));
      expect_right(make_call<T>({Op::gemm, 97, 96, 150}, random_));
    }
  });
}

TEST_P(Property, AatIsSymmetricBitForBit) {
  with_type([&](auto zero) {
    Call<decltype(zero)> call = make_call<decltype(zero)>({Op::aat, 67, 67, 129}, random_);
    call.alpha = random_value<OutputOf<decltype(zero)>>(random_);
    auto const c = result_of(call);
    auto transposed = c;
    for (Index i = 0; i < c.rows(); ++i)
      for (Index j = 0; j < c.cols(); ++j)
        transposed(i, j) = c(j, i);
    EXPECT_EQ(find_fault(call, c), "");
    EXPECT_TRUE(same_bits(c, transposed));
  });
}

TEST_P(Property, EveryConjugationIsRight) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (char const *const mode_a : {"N", "T", "C"})
      for (char const *const mode_b : {"N", "T", "C"})
        for (Layout const c : {row_major, col_major}) {
          Call<T> call = make_call<T>(
              {Op::gemm, 19, 70, 21, *mode_a != 'N', *mode_b != 'N', {}, {}, c}, random_);
          call.mode_a = mode_a;
          call.mode_b = mode_b;
          expect_right(call);
        }
  });
}

TEST_P(Property, AahIsExactlyHermitian) {
  if (!signature(GetParam().type).is_complex)
    GTEST_SKIP() << "for real matrices it is aat";
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (bool const transposed : {false, true}) {
      Call<T> call = make_call<T>({Op::aah, 67, 67, 129, transposed}, random_);
      call.alpha = 3;
      auto const c = result_of(call);
      EXPECT_EQ(find_fault(call, c), "");
      Index unequal = 0;
      for (Index i = 0; i < c.rows(); ++i)
        for (Index j = 0; j <= i; ++j)
          unequal += c(i, j) != detail::conjugate_if(true, c(j, i)) ? 1 : 0;
      EXPECT_EQ(unequal, 0);
    }
  });
}

TEST_P(Property, SymmetryAndAliasingAreIndependent) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (auto const &[n, k] : {std::pair(24, 700), std::pair(330, 70)}) {
      Call<T> call = make_call<T>({Op::gemm, n, n, k, false, true}, random_);
      if constexpr (std::is_same_v<T, scalars::i8>) // −128 has no negative
        call.a.generate([&] { return random_value<T>(random_) | 1; });
      call.b = call.a;
      auto const from_a_copy = result_of(call);
      call.aliasing = Aliasing::b_is_a;
      expect_right(call);
      EXPECT_TRUE(same_bits(result_of(call), from_a_copy));
      // A·(−A)ᵀ is symmetric, but a kernel that read A in place of B would get its sign wrong.
      for (T &value : call.b.storage)
        value = T(0) - value;
      call.aliasing = Aliasing::none_but_symmetric;
      expect_right(call);
    }
  });
}

TEST_P(Property, InfAndNanReachOnlyTheirOwnRowOrColumn) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 37, 41, 43}, random_);
    call.a(5, 42) = std::numeric_limits<detail::RealOf<OutputOf<T>>>::infinity();
    call.a(36, 0) = poison<T>();
    call.b(7, 40) = -std::numeric_limits<detail::RealOf<OutputOf<T>>>::infinity();
    expect_right(call);
  });
}

std::vector<Subject> sized_subjects() {
  std::vector<Subject> subjects;
  for (std::string const &space : spaces())
    for (detail::Signature const &signature : detail::signatures) {
      ScalarType const type = signature.type;
      for (int const tile : {1, 7, 16, 20})
        if (type == ScalarType::f32)
          subjects.push_back({{space, {Kernel::tiled, Fill::full, tile}}, type});
      // The host spaces share their code, so one of them stands for all.
      if (!is_host(space) || space == spaces().back())
        for (auto const &tiling : detail::blocked::tilings)
          if (is_compiled(tiling, is_host(space), signature))
            subjects.push_back(
                {{space, {Kernel::blocked, Fill::full, tiling.tile, tiling.rows, tiling.cols}},
                 type});
    }
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(Kernels, Property, testing::ValuesIn(kernel_subjects()), subject_name);
INSTANTIATE_TEST_SUITE_P(Forced, Property, testing::ValuesIn(forced_subjects()), subject_name);
INSTANTIATE_TEST_SUITE_P(Sized, Property, testing::ValuesIn(sized_subjects()), subject_name);

} // namespace
} // namespace tilemul::test
