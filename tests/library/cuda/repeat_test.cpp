// A race shows as bits that change from run to run.

#include <library/support/subjects.hpp>

namespace tilemul::test {
namespace {

class Repeat : public SubjectTest {};

TEST_P(Repeat, AHundredRunsGiveTheSameBits) {
  with_type([&](auto zero) {
    auto const call = make_call<decltype(zero)>({Op::aat, 270, 270, 600}, random_);
    auto const first = result_of(call);
    ASSERT_EQ(find_fault(call, first), "");
    for (int repeat = 1; repeat < 100; ++repeat)
      ASSERT_TRUE(same_bits(result_of(call), first)) << "run " << repeat;
  });
}

INSTANTIATE_TEST_SUITE_P(Forced, Repeat, testing::ValuesIn(forced_subjects()), subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Repeat);

} // namespace
} // namespace tilemul::test
