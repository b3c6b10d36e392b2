// Seeded random calls, and the properties that every path must have.

#include <library/support/subjects.hpp>

#include <tilemul/portable/blocked_shapes.hpp>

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
    if (GetParam().method.forced) // deep enough to go round every pipeline twice
      expect_right(make_call<T>({Op::gemm, 140, 260, 1100}, random_));
  });
}

TEST_P(Property, AatIsSymmetricBitForBit) {
  with_type([&](auto zero) {
    Call<decltype(zero)> call = make_call<decltype(zero)>({Op::aat, 67, 67, 129}, random_);
    call.alpha = 3;
    auto const c = result_of(call);
    auto transposed = c;
    for (Index i = 0; i < c.rows(); ++i)
      for (Index j = 0; j < c.cols(); ++j)
        transposed(i, j) = c(j, i);
    EXPECT_EQ(find_fault(call, c), "");
    EXPECT_TRUE(same_bits(c, transposed));
  });
}

TEST_P(Property, InfAndNanReachOnlyTheirOwnRowOrColumn) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::gemm, 37, 41, 43}, random_);
    call.a(5, 42) = std::numeric_limits<T>::infinity();
    call.a(36, 0) = poison<T>();
    call.b(7, 40) = -std::numeric_limits<T>::infinity();
    expect_right(call);
  });
}

std::vector<Subject> sized_subjects() {
  std::vector<Subject> subjects;
  for (std::string const &space : spaces())
    for (Type const type : {Type::f32, Type::f64, Type::i32}) {
      for (int const tile : {1, 7, 16})
        if (type == Type::f32)
          subjects.push_back({{space, {Kernel::tiled, Fill::full, tile}}, type});
      // The host spaces share their code, so one of them stands for both.
      if (space != "OpenMP")
        for (auto const &[tile, rows, cols] : detail::portable::blocked_shapes)
          subjects.push_back({{space, {Kernel::blocked, Fill::full, tile, rows, cols}}, type});
    }
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(Catalog, Property, testing::ValuesIn(catalog_subjects()), subject_name);
INSTANTIATE_TEST_SUITE_P(Forced, Property, testing::ValuesIn(forced_subjects()), subject_name);
INSTANTIATE_TEST_SUITE_P(Sized, Property, testing::ValuesIn(sized_subjects()), subject_name);

} // namespace
} // namespace tilemul::test
