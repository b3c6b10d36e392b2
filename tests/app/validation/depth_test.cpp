// Sweeps k from 1 to 10⁷: every kernel must pass, and no planted fault may pass unremarked.
// It prints the worst share of the limit at each k. TILEMUL_SEEDS widens the sweep.

#include <app/validation/trial.hpp>
#include <tilemul/core/kernels.hpp>

#include <cstdio>
#include <cstdlib>

namespace tilemul::app {
namespace {

/// Up to here, even a sequential sum in f32 errs too little to hide a fault.
constexpr Index surely_conclusive = 100'000;

std::uint64_t seeds() {
  char const *const count = std::getenv("TILEMUL_SEEDS");
  return count != nullptr ? std::stoul(count) : 1;
}

class Depth : public testing::TestWithParam<std::tuple<std::string, Index>> {
protected:
  template <class T>
  void sweep(Op op, std::uint64_t seed) {
    SCOPED_TRACE(testing::Message() << name(op) << " " << name(type_of<T>) << ", seed " << seed);
    Index const n = k_ <= surely_conclusive ? 12 : 4;
    Trial<T> trial(backend_, op, {n, n, k_}, {}, Init::random, default_panel_entries, seed);
    for (detail::KernelRow const &row : detail::kernel_table)
      if (backend_.on<T>().obstacle(row.kernel).empty()) {
        trial.multiply(trial.problem, row.kernel);
        expect_right(trial.judge(), row.name, sizeof(T) == sizeof(double));
      }

    T const right = trial.get(trial.problem.c(1, 2));
    trial.set(trial.problem.c(1, 2), right + T(0.25));
    expect_caught(trial.judge(), "an entry that is off by one average term");
    trial.set(trial.problem.c(1, 2), 0);
    EXPECT_EQ(trial.judge().status, Status::wrong) << "an entry of 0";
    trial.multiply(trial.operands.corner({n, n, k_ - 1}));
    expect_caught(trial.judge(), "a dropped term");
    if constexpr (std::is_same_v<T, float>) {
      trial.round_to_tf32();
      trial.multiply(trial.problem);
      expect_caught(trial.judge(), "TF32");
    }
  }

  void expect_right(Verdict const &verdict, std::string_view kernel, bool is_f64) {
    EXPECT_EQ(verdict.status, Status::ok) << kernel << ": " << verdict.reason;
    if (k_ <= surely_conclusive || is_f64) {
      EXPECT_EQ(verdict.reason, "") << kernel;
    }
    worst_ratio_ = std::max(worst_ratio_, verdict.deviation.error_ratio);
    ++right_[verdict.reason.empty() ? 0 : 1];
  }

  void expect_caught(Verdict const &verdict, char const *fault) {
    bool const is_wrong = verdict.status == Status::wrong;
    EXPECT_TRUE(is_wrong || (k_ > surely_conclusive && !verdict.reason.empty())) << fault;
    ++faulty_[is_wrong ? 0 : verdict.reason.empty() ? 2 : 1];
  }

  void TearDown() override {
    std::printf("k = %lld: right results: %d ok, %d inconclusive, at most %.2f of the limit; "
                "faults: %d wrong, %d inconclusive, %d missed\n",
                static_cast<long long>(k_), right_[0], right_[1], worst_ratio_, faulty_[0],
                faulty_[1], faulty_[2]);
  }

private:
  Backend &backend_ = ready(std::get<0>(GetParam()));
  Index k_ = std::get<1>(GetParam());
  double worst_ratio_ = 0;
  std::array<int, 2> right_{};  // ok, inconclusive
  std::array<int, 3> faulty_{}; // wrong, inconclusive, ok
};

TEST_P(Depth, RightResultsPassAndFaultsDoNot) {
#ifdef __SANITIZE_ADDRESS__
  if (std::get<1>(GetParam()) > surely_conclusive)
    GTEST_SKIP() << "it would take minutes under AddressSanitizer";
#endif
  for (std::uint64_t seed = 1; seed <= seeds(); ++seed)
    for (Op const op : {Op::gemm, Op::aat}) {
      sweep<float>(op, seed);
      sweep<double>(op, seed);
    }
}

INSTANTIATE_TEST_SUITE_P(, Depth,
                         testing::Combine(testing::ValuesIn(backend_names()),
                                          testing::Values(1, 10, 100, 1000, 10'000, 100'000,
                                                          1'000'000, 10'000'000)),
                         [](auto const &point) {
                           return std::get<0>(point.param) + "_" +
                                  std::to_string(std::get<1>(point.param));
                         });

} // namespace
} // namespace tilemul::app
