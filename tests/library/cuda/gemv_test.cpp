// With enough rows, the gemv path gives each row one thread.

#include <library/cuda/forced.hpp>

namespace tilemul::test {
namespace {

class Gemv : public SubjectTest {};

TEST_P(Gemv, TallRaggedMatricesAreRightOnBothSides) {
  constexpr Index rows = 450'001; // which fill an H100 twice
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

std::vector<Subject> gemv_subjects() {
  std::vector<Subject> all;
  for (detail::Signature const &signature : detail::signatures)
    for (Subject const &subject : forced_subjects_of("gemv", signature.type))
      all.push_back(subject);
  return all;
}

INSTANTIATE_TEST_SUITE_P(Forced, Gemv, testing::ValuesIn(gemv_subjects()), subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Gemv);

} // namespace
} // namespace tilemul::test
