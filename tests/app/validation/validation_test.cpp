// Plants faults in products on every backend, a GPU too, and sees them caught.

#include <app/validation/trial.hpp>

namespace tilemul::app {
namespace {

using testing::HasSubstr;

class Validation : public testing::TestWithParam<std::string> {
protected:
  template <class Body>
  void for_each_type_and_op(Body const &body) {
    for (detail::Signature const &row : detail::signatures)
      for (Op const op : {Op::gemm, row.is_complex ? Op::aah : Op::aat}) {
        SCOPED_TRACE(std::string(name(op)) + " " + std::string(row.name));
        with_scalar(row.type, [&](auto zero) { body(zero, op); });
      }
  }

  Backend &backend = ready(GetParam());
  Shape const ragged{67, 67, 129};
};

TEST_P(Validation, FindsOneCorruptedEntryAndNamesIt) {
  for_each_type_and_op([&](auto zero, Op op) {
    using T = decltype(zero);
    for (Layout const layout : {Layout::row, Layout::col, Layout::strided}) {
      Trial<T> trial(backend, op, ragged, {layout, Trans::tn});
      trial.multiply(trial.problem);
      ASSERT_EQ(trial.judge().status, Status::ok);
      using Real = RealOf<OutputOf<T>>;
      Real const slight = std::is_integral_v<T> ? 1 : sizeof(Real) == 4 ? 1e-3 : 1e-11;
      trial.set(trial.problem.c(41, 13), trial.get(trial.problem.c(41, 13)) + slight);
      Verdict const verdict = trial.judge();
      EXPECT_EQ(verdict.status, Status::wrong);
      EXPECT_GT(verdict.deviation.error_ratio, 1);
      EXPECT_THAT(verdict.reason, HasSubstr("(41, 13)"));
    }
  });
}

TEST_P(Validation, FindsAWrongScalarAndADroppedTermBesideBeta) {
  for_each_type_and_op([&](auto zero, Op op) {
    using T = decltype(zero);
    for (Init const init : {Init::random, Init::constant}) {
      auto const status_after = [&](auto const &tamper) {
        Trial<T> trial(backend, Input{op, type_of<T>, init, ragged, -2, 3}, {}, 1000);
        Problem<T> problem = trial.problem;
        tamper(problem);
        trial.multiply(problem);
        return trial.judge().status;
      };
      EXPECT_EQ(status_after([](Problem<T> &) {}), Status::ok);
      EXPECT_EQ(status_after([](Problem<T> &problem) { problem.alpha = 2; }), Status::wrong);
      EXPECT_EQ(status_after([](Problem<T> &problem) { problem.beta = 2; }), Status::wrong);
      EXPECT_EQ(status_after([](Problem<T> &problem) { problem.b.rows = --problem.a.cols; }),
                Status::wrong);
    }
  });
}

TEST_P(Validation, FindsAMissedConjugationAndSwappedParts) {
  auto const check = [&](auto zero, Op op, Trans trans) {
    using T = decltype(zero);
    Trial<T> trial(backend, op, ragged, {Layout::row, trans});
    trial.multiply(trial.problem);
    ASSERT_EQ(trial.judge().status, Status::ok);
    T const right = trial.get(trial.problem.c(41, 13));
    for (T const wrong : {T(right.im, right.re), T(right.re, -right.im)}) {
      trial.set(trial.problem.c(41, 13), wrong);
      EXPECT_THAT(trial.judge().reason, HasSubstr("(41, 13)"));
    }
    Problem<T> plain = trial.problem;
    plain.coverage = {};
    plain.conjugation = {op == Op::aat, false}; // which aat must not do
    trial.multiply(plain);
    EXPECT_EQ(trial.judge().status, Status::wrong);
  };
  for (auto const &[op, trans] : {std::pair(Op::gemm, Trans::cn), std::pair(Op::gemm, Trans::tc),
                                  std::pair(Op::aah, Trans::nn), std::pair(Op::aat, Trans::cn)}) {
    check(scalars::cf32(), op, trans);
    check(scalars::cf64(), op, trans);
  }
}

TEST_P(Validation, PassesADiagonalThatBetaCancels) {
  constexpr Index k = 300'000;
  double const c = Generators({Op::aat, ScalarType::f32, Init::random, {}}, 7).c.at<float>(0, 0);
  Trial<float> trial(backend,
                     Input{Op::aat, ScalarType::f32, Init::random, {2, 2, k}, 1, -k / (3 * c)});
  trial.multiply(trial.problem, Kernel::naive);
  ASSERT_LT(std::fabs(trial.get(trial.problem.c(0, 0))), k / 100);
  EXPECT_EQ(trial.judge().status, Status::ok);
}

TEST_P(Validation, FindsAnUnwrittenEntry) {
  for_each_type_and_op([&](auto zero, Op op) {
    for (Init const init : {Init::random, Init::constant}) {
      Trial<decltype(zero)> trial(backend, op, ragged, {}, init);
      auto const poison = trial.get(trial.problem.c(5, 60));
      trial.multiply(trial.problem);
      ASSERT_EQ(trial.judge().status, Status::ok);
      trial.set(trial.problem.c(5, 60), poison);
      EXPECT_EQ(trial.judge().status, Status::wrong);
    }
  });
}

TEST_P(Validation, PassesSequentialSumsAndFindsADroppedTermAtAnyDepth) {
  for_each_type_and_op([&](auto zero, Op op) {
    // The limit for 16-bit inputs is wider. narrow_test.cpp takes them further.
    Index const deepest = sizeof zero == 2 ? 16'384 : 262'144;
    for (Index const k : {Index{8}, Index{1000}, deepest}) {
      Trial<decltype(zero)> trial(backend, op, {6, 6, k});
      trial.multiply(trial.problem, Kernel::naive);
      EXPECT_EQ(trial.judge().status, Status::ok) << k;
      trial.multiply(trial.operands.corner({6, 6, k - 1}));
      EXPECT_EQ(trial.judge().status, Status::wrong) << k;
    }
  });
}

TEST_P(Validation, FindsTf32PassedOffAsF32) {
  for (Op const op : {Op::gemm, Op::aat})
    for (Index const k : {8, 1000, 16'384}) {
      Trial<float> trial(backend, op, {32, 32, k});
      trial.round_to_tf32();
      trial.multiply(trial.problem);
      EXPECT_EQ(trial.judge().status, Status::wrong) << name(op) << " " << k;
    }
}

TEST_P(Validation, HoldsConstantsToTheirExactSumForAsLongAsItIsExact) {
  for (Op const op : {Op::gemm, Op::aat}) {
    Trial<float> exact(backend, op, {1, 1, 2'000'000}, {}, Init::constant);
    exact.multiply(exact.operands.corner({1, 1, 1'999'999}));
    EXPECT_EQ(exact.judge().status, Status::wrong);

    Trial<float> inexact(backend, op, {1, 1, 20'000'000}, {}, Init::constant);
    inexact.multiply(inexact.problem, Kernel::naive);
    EXPECT_EQ(inexact.judge().status, Status::ok);
    EXPECT_THAT(inexact.judge().reason, HasSubstr("hide a dropped term"));
  }
}

TEST_P(Validation, NeverPassesNanOrInfinity) {
  for (double const special : {NAN, INFINITY, -INFINITY}) {
    Trial<double> trial(backend, Op::gemm, {3, 5000, 2});
    trial.multiply(trial.problem);
    trial.set(trial.problem.c(1, 4500), special);
    EXPECT_EQ(trial.judge().status, Status::wrong) << special;
  }
}

TEST_P(Validation, AssemblesTheReferenceFromPanels) {
  for_each_type_and_op([&](auto zero, Op op) {
    for (Index const panel : {67 * 3, 67 * 50}) {
      Trial<decltype(zero)> trial(backend, op, ragged, {}, Init::random, panel);
      trial.multiply(trial.problem);
      EXPECT_EQ(trial.judge().status, Status::ok) << panel;
    }
  });
}

TEST_P(Validation, OneReferenceServesEveryBackendAndStorage) {
  Trial<float> first(backend, Op::gemm, {33, 45, 21});
  for (std::string const &other : backend_names())
    for (Layout const layout : {Layout::row, Layout::col, Layout::mixed, Layout::strided})
      for (Trans const trans : {Trans::nn, Trans::nt, Trans::tn, Trans::tt}) {
        Trial<float> trial(ready(other), Op::gemm, {33, 45, 21}, {layout, trans});
        trial.multiply(trial.problem);
        EXPECT_EQ(first.reference.judge(trial.backend, trial.problem.c.as_const()).status,
                  Status::ok);
      }
}

TEST_P(Validation, LaysMatricesOutAsTheFlagsSay) {
  auto const strides = [&](Layout layout, Trans trans) {
    Problem<float> const x =
        Operands<float>(backend, {Op::gemm, {}, {}, {3, 5, 7}}, {layout, trans}).problem();
    return std::vector{x.a.row_stride, x.a.col_stride, x.b.row_stride,
                       x.b.col_stride, x.c.row_stride, x.c.col_stride};
  };
  using testing::ElementsAre;
  EXPECT_THAT(strides(Layout::row, Trans::nn), ElementsAre(7, 1, 5, 1, 5, 1));
  EXPECT_THAT(strides(Layout::row, Trans::tn), ElementsAre(1, 3, 5, 1, 5, 1));
  EXPECT_THAT(strides(Layout::col, Trans::nt), ElementsAre(1, 3, 5, 1, 1, 3));
  EXPECT_THAT(strides(Layout::mixed, Trans::nn), ElementsAre(7, 1, 1, 7, 5, 1));
  EXPECT_THAT(strides(Layout::strided, Trans::nn), ElementsAre(14, 2, 10, 2, 10, 2));
}

TEST_P(Validation, ReachesEntriesBeyond32BitOffsets) {
  constexpr Index edge = 47'000;
  if (backend.on_host() || backend.available_memory() < 10e9)
    GTEST_SKIP() << "it needs a GPU with 10 GB free";
  Trial<std::uint32_t> trial(backend, Op::gemm, {edge, edge, 2}, {}, Init::constant);
  trial.multiply(trial.problem);
  ASSERT_EQ(trial.judge().status, Status::ok);
  trial.set(trial.problem.c(edge - 2, 9), 0);
  EXPECT_THAT(trial.judge().reason, HasSubstr("(46998, 9)"));
}

INSTANTIATE_TEST_SUITE_P(, Validation, testing::ValuesIn(backend_names()),
                         [](auto const &backend) { return backend.param; });

TEST(Generator, FillsTheOpenIntervalAndFollowsTheSeed) {
  Input const input{Op::gemm, ScalarType::f32, Init::random, {}};
  Generators const generators(input, 1);
  float least = 0;
  float most = 0;
  for (Index i = 0; i < 10'000; ++i) {
    least = std::min(least, generators.a.at<float>(i, i % 7));
    most = std::max(most, generators.a.at<float>(i, i % 7));
    ASSERT_EQ(generators.a.at<double>(i, 3), generators.a.at<float>(i, 3));
  }
  EXPECT_TRUE(least > -1 && least < -0.99 && most > 0.99 && most < 1);
  EXPECT_NE(generators.a.at<float>(2, 3), generators.b.at<float>(2, 3));
  EXPECT_NE(generators.a.at<float>(2, 3), Generators(input, 2).a.at<float>(2, 3));
}

} // namespace
} // namespace tilemul::app
