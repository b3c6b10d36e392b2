// Hands the check of --verify results that no kernel of ours would give.

#include <app/product/verify.hpp>
#include <app/support/errors.hpp>
#include <app/validation/trial.hpp>

namespace tilemul::app {
namespace {

/// Whether `value` passes as alpha times the sum of the terms.
template <class T>
bool passes(std::vector<T> const &terms, T value, T alpha = 1) {
  auto const k = static_cast<Index>(terms.size());
  std::vector<T> const ones(k, 1);
  Problem<T> const problem{alpha, row_major(terms.data(), 1, k), row_major(ones.data(), k, 1), 0,
                           row_major(&value, 1, 1)};
  try {
    product::verify_product(ready(test::built_backends().back()), problem, {}, Kernel::tuned);
    return true;
  } catch (Error const &error) {
    EXPECT_EQ(error.code(), ExitCode::wrong_result);
    return false;
  }
}

TEST(Verify, JudgesAFiniteResultThoughItsReferenceOverflows) {
  std::vector<double> const terms{1.5e308, 1.5e308, -1.5e308, -1.5e308, 1e308};
  EXPECT_TRUE(passes(terms, 1e308));
  EXPECT_TRUE(passes(terms, HUGE_VAL));
  EXPECT_FALSE(passes(terms, 0.9e308));
  EXPECT_FALSE(passes(terms, 0.0));
}

TEST(Verify, AllowsInfOnlyWhereASumCanOverflow) {
  EXPECT_TRUE(passes<float>({2e38F, 2e38F}, INFINITY));
  EXPECT_TRUE(passes<float>({2e38F, 2e38F}, INFINITY, 0.25F));
  EXPECT_TRUE(passes<float>({1e38F, 1e38F}, INFINITY, 4));
  EXPECT_FALSE(passes<float>({1e38F, 1e38F}, INFINITY));
  EXPECT_FALSE(passes<float>({1, 2}, NAN));
  EXPECT_FALSE(passes<float>({2e38F, 2e38F}, 3e38F));
}

TEST(Verify, DoubtsSumsThatCancelBesideOnesThatDoNot) {
  auto const is_conclusive = [](Index k) {
    Trial<float> const trial(ready(test::built_backends().back()), Op::aat, {3, 3, k});
    trial.multiply(trial.problem);
    return product::verify_product(trial.backend, trial.problem, {}, Kernel::tuned).is_conclusive;
  };
  EXPECT_TRUE(is_conclusive(20'000));
  EXPECT_FALSE(is_conclusive(100'000));
}

TEST(Verify, NamesTheWrongMatrixOfABatchWhateverTheOthersHold) {
  std::vector<float> const a{1, 2, 3};
  std::vector<float> const b{INFINITY, 5, 7};
  std::vector<float> c{INFINITY, 10, INFINITY};
  Problem<float> const problem{1,
                               row_major(a.data(), 1, 1),
                               row_major(b.data(), 1, 1),
                               0,
                               row_major(c.data(), 1, 1),
                               {},
                               {},
                               {3, 1, 1, 1}};
  try {
    product::verify_product(ready(test::built_backends().back()), problem, {}, Kernel::tuned);
    ADD_FAILURE() << "it passed";
  } catch (Error const &error) {
    EXPECT_THAT(error.what(),
                testing::HasSubstr("matrix 3, row 1, column 1 is inf, but KokkosBlas gives 21"));
  }
}

TEST(Verify, WantsAnInfOrNanOfTheInputToReachTheResult) {
  for (double const special : {HUGE_VAL, double(NAN)}) {
    EXPECT_TRUE(passes({1, special}, special));
    EXPECT_FALSE(passes({1, special}, 1.0));
    EXPECT_TRUE(passes({1, special}, 0.0, 0.0));
    EXPECT_FALSE(passes({1, special}, special, 0.0));
  }
}

} // namespace
} // namespace tilemul::app
