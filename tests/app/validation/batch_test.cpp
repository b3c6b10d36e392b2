// Plants faults in one matrix of a batch on every backend, and sees them caught.

#include <app/validation/block_diagonal.hpp>
#include <app/validation/trial.hpp>

namespace tilemul::app {
namespace {

using testing::HasSubstr;

class BatchValidation : public testing::TestWithParam<std::string> {
protected:
  /// Hands `body` a trial whose C is still poisoned, for each kind of scalar, operation and layout.
  template <class Body>
  void for_each_trial(Body const &body) {
    auto const check = [&](auto zero, Op op) {
      using T = decltype(zero);
      for (Layout const layout : {Layout::row, Layout::interleaved}) {
        SCOPED_TRACE(std::string(name(type_of<T>)) + " " + std::string(name(layout)));
        Trial<T> trial(backend, batch_of(count, op, type_of<T>, {5, 5, 3}), {layout, Trans::tn});
        body(trial);
      }
    };
    check(scalars::f32(), Op::gemm);
    check(scalars::i32(), Op::aat);
    check(scalars::cf64(), Op::aah);
  }

  static Input batch_of(Index matrices, Op op, ScalarType type, Shape const &shape) {
    return {op, type, Init::random, shape, 1, 0, matrices};
  }

  static constexpr Index count = 1009; // a prime, so that the last group of the reference is short
  Backend &backend = ready(GetParam());
};

TEST_P(BatchValidation, FindsOneCorruptedEntryAndNamesItsMatrix) {
  for_each_trial([](auto &trial) {
    trial.multiply(trial.problem);
    ASSERT_EQ(trial.judge().status, Status::ok);
    auto const &entry = trial.problem[777].c(4, 1);
    using Real = RealOf<std::decay_t<decltype(entry)>>;
    trial.set(entry, trial.get(entry) + Real(std::is_integral_v<Real> ? 1 : 1e-4));
    EXPECT_EQ(trial.judge().status, Status::wrong);
    EXPECT_THAT(trial.judge().reason, HasSubstr("(4, 1) of matrix 777 "));
  });
}

TEST_P(BatchValidation, FindsAMatrixThatWasLeftOutOrMisplaced) {
  for_each_trial([](auto &trial) {
    trial.multiply(trial.problem.slice(0, 500));
    trial.multiply(trial.problem.slice(501, count - 501));
    EXPECT_THAT(trial.judge().reason, HasSubstr("of matrix 500 "));

    auto misplaced = trial.problem[499];
    misplaced.c = trial.problem[500].c;
    trial.multiply(misplaced);
    EXPECT_THAT(trial.judge().reason, HasSubstr("of matrix 500 "));

    trial.multiply(trial.problem[500]);
    EXPECT_EQ(trial.judge().status, Status::ok);
  });
}

TEST_P(BatchValidation, AssemblesTheReferenceFromSeveralPanels) {
  for (Input const &input :
       {batch_of(100'003, Op::gemm, ScalarType::f32, {2, 3, 2}),
        batch_of(2, Op::gemm, ScalarType::f32, {2100, 1, batch_panel_entries / 2048})}) {
    Trial<float> trial(backend, input);
    trial.multiply(trial.problem, Kernel::naive);
    EXPECT_EQ(trial.judge().status, Status::ok) << input.batch;
    trial.set(trial.problem[input.batch - 1].c(1, 0), 1e3);
    EXPECT_EQ(trial.judge().deviation.matrix, input.batch - 1);
  }
}

TEST_P(BatchValidation, LaysMatricesOutAsTheFlagsSay) {
  auto const strides_of_a = [&](Layout layout) {
    Input const input = batch_of(10, Op::gemm, ScalarType::f32, {3, 5, 7});
    Problem<float> const x = Operands<float>(backend, input, {layout}).problem();
    return std::vector{x.batch.a_stride, x.a.row_stride, x.a.col_stride};
  };
  using testing::ElementsAre;
  EXPECT_THAT(strides_of_a(Layout::row), ElementsAre(21, 7, 1));
  EXPECT_THAT(strides_of_a(Layout::col), ElementsAre(21, 1, 3));
  EXPECT_THAT(strides_of_a(Layout::strided), ElementsAre(42, 14, 2));
  EXPECT_THAT(strides_of_a(Layout::interleaved), ElementsAre(1, 10, 30));
}

INSTANTIATE_TEST_SUITE_P(, BatchValidation, testing::ValuesIn(backend_names()),
                         [](auto const &backend) { return backend.param; });

} // namespace
} // namespace tilemul::app
