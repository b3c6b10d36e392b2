// With enough rows, the gemv path gives each row one thread.

#include <library/cuda/forced.hpp>

namespace tilemul::test {
namespace {

class Gemv : public SubjectTest {};

TEST_P(Gemv, TallRaggedMatricesAreRightOnBothSides) {
  constexpr Index rows = 620'001; // which fill 200 multiprocessors twice
  with_type([&](auto zero) {
    using T = decltype(zero);
    expect_right(make_call<T>({Op::gemm, rows, 1, 11, false, false, col_major}, random_));
    Call<T> call = make_call<T>({Op::gemm, 1, rows, 9}, random_);
    call.alpha = 3;
    call.beta = 2;
    call.c.fill(1);
    expect_right(call);
  });
}

INSTANTIATE_TEST_SUITE_P(Forced, Gemv, testing::ValuesIn(forced_subjects_of("gemv")), subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Gemv);

} // namespace
} // namespace tilemul::test
