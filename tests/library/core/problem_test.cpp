#include <tilemul/core/prologue.hpp>

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace tilemul::detail {
namespace {

class Problems : public testing::Test {
protected:
  /// Runs the prologue, and notes what it hands on.
  Plan run(Problem<float> const &problem) {
    scaled_.clear();
    multiplied_.clear();
    return with_prologue(
        problem, [&](Problem<float> const &one) { scaled_.push_back(one); },
        [&](Problem<float> const &one) {
          multiplied_.push_back(one);
          return Plan{"kernel"};
        });
  }

  std::array<float, 64> memory_{};
  MatrixRef<float const> a_{&memory_[0], 2, 3, 3, 1};
  MatrixRef<float const> b_{&memory_[16], 2, 3, 3, 1};
  MatrixRef<float> c_{&memory_[32], 2, 2, 2, 1};
  std::vector<Problem<float>> scaled_;
  std::vector<Problem<float>> multiplied_;
};

TEST_F(Problems, ModeCConjugatesInGemmOnly) {
  Problem<float> const gemm = gemm_problem("N", "C", 1, a_, b_, 0, c_);
  EXPECT_TRUE(!gemm.conjugation.a && gemm.conjugation.b);
  EXPECT_TRUE(gemm.transposed().conjugation.a && !gemm.transposed().conjugation.b);
  Problem<float> const aat = aat_problem("C", 1, a_, 0, c_, Fill::full);
  EXPECT_FALSE(aat.conjugation.a || aat.conjugation.b);
}

TEST_F(Problems, AliasingIsSeenWithoutSymmetry) {
  EXPECT_TRUE(gemm_problem("N", "T", 1, a_, a_, 0, c_).b_aliases_a());
  EXPECT_FALSE(gemm_problem("N", "T", 1, a_, b_, 0, c_).b_aliases_a());
  MatrixRef<float const> const square = a_.block(0, 0, 2, 2);
  EXPECT_FALSE(gemm_problem("N", "N", 1, square, square, 0, c_).b_aliases_a());
}

TEST_F(Problems, AKernelGetsAWholeBatchWithARowMajorC) {
  Problem<float> problem = gemm_problem("N", "T", 1, a_, b_, 0, c_.transposed());
  problem.coverage = {Structure::hermitian, Fill::lower};
  problem.batch = {2, 6, 0, 4};
  EXPECT_EQ(run(problem).path, "kernel");
  ASSERT_EQ(multiplied_.size(), 1U);
  EXPECT_EQ(multiplied_[0].batch.count, 2);
  Problem<float> const second = multiplied_[0][1];
  EXPECT_EQ(second.a.data, b_.data);
  EXPECT_EQ(second.b.data, a_.data + 6);
  EXPECT_EQ(second.c.data, c_.data + 4);
  EXPECT_TRUE(second.c.is_row_major());
  EXPECT_EQ(second.coverage.structure, Structure::hermitian);
  EXPECT_EQ(second.coverage.fill, Fill::upper);
  EXPECT_EQ(second.batch.count, 1);

  problem.batch.count = 0;
  EXPECT_EQ(run(problem).path, "empty");
  EXPECT_TRUE(multiplied_.empty());
}

TEST_F(Problems, OnlyABatchOfOverABillionTilesIsSliced) {
  constexpr Index most = Index{1} << 30;
  EXPECT_EQ(slice_length(most, 16, 16), most);
  EXPECT_EQ(slice_length(most + 2, 1, 1), most / 2 + 1);
  EXPECT_EQ(slice_length(3, 30000, 30000), 3);
}

TEST_F(Problems, AlphaZeroScalesUnlessBetaIsOne) {
  EXPECT_EQ(run(gemm_problem("N", "T", 0, a_, b_, 2, c_)).path, "scale");
  EXPECT_EQ(scaled_.size(), 1U);
  EXPECT_EQ(run(gemm_problem("N", "T", 0, a_, b_, 1, c_)).path, "scale");
  EXPECT_TRUE(scaled_.empty() && multiplied_.empty());
}

} // namespace
} // namespace tilemul::detail
