// Batches, and the thin shapes that share their paths.

#include <library/support/subjects.hpp>

#include <array>

namespace tilemul::test {
namespace {

class Batches : public SubjectTest {
protected:
  template <class T>
  void expect_all_right(BatchedCall<T> const &batch) const {
    EXPECT_EQ(batch.find_fault(run(GetParam().method, batch)), "");
  }
};

constexpr Arrangement interleaved{true};

TEST_P(Batches, RandomBatchesAreRight) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (int trial = 0; trial < 24 && !HasFailure(); ++trial)
      expect_all_right(random_batch<T>(random_, 12, 150));
    for (int trial = 0; trial < 6 && !HasFailure(); ++trial)
      expect_all_right(random_batch<T>(random_, 70, 5));
  });
}

TEST_P(Batches, RaggedBatchesAndThinProductsAreRight) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    // Only the thin paths need such lengths, to get several boxes for each team. Square tiles are
    // all alike, and would take minutes under racecheck.
    Method const &method = GetParam().method;
    Kernel const kernel = method.options.kernel;
    bool const has_thin_paths = method.forced ? method.forced->tile == 0
                                              : kernel == Kernel::tuned || kernel == Kernel::split;
    auto const many = [&](Index count) { return has_thin_paths ? count : count / 32 | 1; };
    expect_all_right(batch_like(make_call<T>({Op::gemm, 3, 3, 3}, random_), many(1201), random_));
    expect_all_right(batch_like(make_call<T>({Op::aah, 35, 35, 9}, random_), 3, random_));
    expect_all_right(batch_like(make_call<T>({Op::gemm, 5, 7, 6}, random_), 77, random_,
                                interleaved, interleaved, interleaved));
    expect_all_right(batch_like(make_call<T>({Op::gemm, 1, 1, 70}, random_), 50, random_));
    expect_all_right(batch_like(make_call<T>({Op::gemm, 1, 50, 99}, random_), 7, random_));
    expect_all_right(batch_like(make_call<T>({Op::gemm, 2, 3, many(9001)}, random_), 3, random_));
    expect_right(make_call<T>({Op::gemm, many(33001), 5, 5}, random_));
    expect_right(make_call<T>({Op::gemm, 29, 27, 1501, true}, random_));
    expect_right(make_call<T>({Op::gemm, 301, 1, 349}, random_));
    expect_right(make_call<T>({Op::gemm, 1, 13, many(7001)}, random_));
    expect_right(make_call<T>({Op::gemm, 5, 5, many(33001), true}, random_));
  });
}

TEST_P(Batches, RaggedShortSumsOfLongRowsAreRight) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Layout const odd{true, 1, 1, 1};
    for (auto const &[m, n, k] : {std::array<Index, 3>{31, 601, 29}, {70, 257, 5}, {3, 130, 32}}) {
      Call<T> call = make_call<T>({Op::gemm, m, n, k, m > 32, false, odd, odd, odd}, random_);
      call.alpha = random_value<OutputOf<T>>(random_);
      expect_right(call);
      call.beta = random_value<OutputOf<T>>(random_);
      call.c.generate([&] { return random_value<OutputOf<T>>(random_); });
      expect_right(call);
    }
  });
}

TEST_P(Batches, LongSumsAreRightInEveryWidth) {
  if (GetParam().method.forced.value_or(Plan{}).path != "streaming_dmma")
    GTEST_SKIP() << "only streaming_dmma has code for each width";
  with_type([&](auto zero) {
    using T = decltype(zero);
    // There are more sums than teams, so that a team goes on from one to the next.
    for (Index const m : {9, 29})
      for (Index const n : {5, 13, 21, 29})
        expect_all_right(batch_like(make_call<T>({Op::gemm, m, n, 701}, random_), 410, random_));
  });
}

TEST_P(Batches, BitsDoNotDependOnThePlace) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    struct Size {
      Index count, n, k;
    };
    for (auto const [count, n, k] : {Size{301, 5, 7}, Size{135, 2, 300}, Size{3, 37, 200}})
      for (Arrangement const how : {Arrangement{}, interleaved}) {
        Call<T> call = make_call<T>({Op::gemm, n, n, k}, random_);
        call.alpha = random_value<OutputOf<T>>(random_);
        call.beta = random_value<OutputOf<T>>(random_);
        call.c.generate([&] { return random_value<OutputOf<T>>(random_); });
        BatchedCall<T> const batch(std::vector(count, call), how, how, how);
        auto const results = run(GetParam().method, batch);
        auto const first = batch.result(results, 0);
        ASSERT_EQ(find_fault(call, first), "");
        for (Index matrix = 1; matrix < count; ++matrix)
          ASSERT_TRUE(same_bits(batch.result(results, matrix), first)) << matrix << ", n = " << n;
      }
  });
}

TEST_P(Batches, AFactorMayRepeatOneRowOrColumn) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    for (auto const factor : {&Call<T>::a, &Call<T>::b})
      for (bool const rows : {false, true}) {
        Call<T> call = make_call<T>({Op::gemm, 13, 6, 21}, random_);
        (call.*factor).repeat(rows);
        expect_all_right(batch_like(call, 40, random_));
      }
  });
}

TEST_P(Batches, AlphaZeroScalesEveryMatrix) {
  with_type([&](auto zero) {
    using T = decltype(zero);
    Call<T> call = make_call<T>({Op::aah, 4, 4, 3}, random_);
    call.alpha = 0;
    call.beta = 2;
    for (Arrangement const how : {Arrangement{false, 3}, interleaved})
      expect_all_right(batch_like(call, 5, random_, how, how, how));
  });
}

std::vector<Subject> forced_subjects_for_batches() {
  std::vector<Subject> subjects;
  for (Subject subject : forced_subjects())
    if (Plan &plan = *subject.method.forced;
        plan.path != "limbs" && plan.path != "split" && plan.path != "residues") {
      plan.split_tiles = Index{1} << 20; // as in the planner's plans, all tiles are cut or none
      subjects.push_back(subject);
    }
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(Kernels, Batches, testing::ValuesIn(kernel_subjects()), subject_name);
INSTANTIATE_TEST_SUITE_P(Forced, Batches, testing::ValuesIn(forced_subjects_for_batches()),
                         subject_name);

} // namespace
} // namespace tilemul::test
