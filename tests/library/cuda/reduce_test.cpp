// The reduction of a split-k shares the parts among threads, and reads them in rounds.

#include <library/cuda/forced.hpp>

namespace tilemul::test {
namespace {

class Reduce : public SubjectTest {};

TEST_P(Reduce, AddsEveryPart) {
  constexpr Index k = 600 * 32; // whole steps for each of 600 parts
  with_type([&](auto zero) {
    expect_right(make_call<decltype(zero)>({Op::gemm, 33, 17, k}, random_));
    expect_right(make_call<decltype(zero)>({Op::aat, 33, 33, k}, random_));
  });
}

/// For each way of sharing, a count of parts that leaves some thread a short last round.
std::vector<Subject> many_parts() {
  std::vector<Subject> subjects;
  for (Subject subject : forced_subjects_of("dmma"))
    if (Plan &plan = *subject.method.forced; plan.tile == 32 && plan.splits > 1)
      for (int const splits : {20, 100, 600}) {
        plan.splits = splits;
        subjects.push_back(subject);
      }
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(Forced, Reduce, testing::ValuesIn(many_parts()), subject_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Reduce);

} // namespace
} // namespace tilemul::test
