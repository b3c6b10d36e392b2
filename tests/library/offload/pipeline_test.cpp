// Whole calls, on a device that takes every liberty that a GPU may.

#include <library/offload/lazy_device.hpp>
#include <library/offload/support.hpp>
#include <library/support/oracle.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/offload/run.hpp>

#include <gmock/gmock.h>

namespace tilemul::detail::offload {
namespace {

using namespace test;

class Pipeline : public testing::Test {
protected:
  static constexpr std::size_t plenty = 1 << 30;

  template <class T>
  auto result_of(LazyDevice &device, Call<T> const &call, std::size_t budget,
                 Tuning const &tuning = {}) {
    auto c = call.c;
    run(device, device.launcher<T>(), call.writing_to(c), budget, tuning, &trace_);
    EXPECT_TRUE(device.is_idle());
    return c;
  }

  template <class T>
  void check_random_calls() {
    for (int trial = 0; trial < 120 && !HasFailure(); ++trial) {
      LazyDevice device(random_);
      Call<T> call = random_call<T>(random_, 50);
      Problem<T> const problem = call.writing_to(call.c);
      Tiling const tiling = random_tiling({problem.m(), problem.n(), problem.k(),
                                           call.op != Op::gemm, sizeof(T), sizeof(OutputOf<T>)},
                                          random_);
      Tuning const tuning{tiling, 64 * (1 + random_() % 16)};
      EXPECT_EQ(find_fault(call, result_of(device, call, plenty, tuning)), "") << to_string(tiling);
      for (Task const &task : trace_.tasks) {
        EXPECT_LE(task.start, task.end) << label(task);
        for (std::size_t const before : task.after)
          EXPECT_LE(trace_.tasks[before].end, task.start) << label(task);
      }
    }
  }

  Random random_{5};
  Call<double> const call_ = make_call<double>({Op::gemm, 70, 60, 50}, random_);
  Trace trace_;
};

TEST_F(Pipeline, RandomF32CallsAreRightAndKeepTheirOrder) { check_random_calls<float>(); }
TEST_F(Pipeline, RandomF64CallsAreRightAndKeepTheirOrder) { check_random_calls<double>(); }
TEST_F(Pipeline, RandomI32CallsAreRightAndKeepTheirOrder) { check_random_calls<std::uint32_t>(); }
TEST_F(Pipeline, RandomCf32CallsAreRightAndKeepTheirOrder) { check_random_calls<scalars::cf32>(); }
TEST_F(Pipeline, RandomCf64CallsAreRightAndKeepTheirOrder) { check_random_calls<scalars::cf64>(); }
TEST_F(Pipeline, RandomF16CallsAreRightAndKeepTheirOrder) { check_random_calls<half>(); }
TEST_F(Pipeline, RandomI8CallsAreRightAndKeepTheirOrder) { check_random_calls<std::int8_t>(); }

TEST_F(Pipeline, LargerCallsAreRightWithAThreadPool) {
  for (std::size_t const cached_bytes : {0, 1 << 30})
    for (Layout const layout : {row_major, col_major, Layout{true, 1, 3, 1}})
      for (Op const op : {Op::gemm, Op::aat}) {
        LazyDevice device(random_);
        Call<double> call =
            make_call<double>({op, 310, 301, 3, false, false, layout, layout, layout}, random_);
        Tuning const tuning{Tiling{200, op == Op::aat ? 200 : 301, 2, 3, 3, 2}, 100'000,
                            cached_bytes};
        EXPECT_EQ(find_fault(call, result_of(device, call, plenty, tuning)), "");
        call.alpha = 0;
        EXPECT_EQ(find_fault(call, result_of(device, call, plenty)), "");
      }
}

TEST_F(Pipeline, MirrorsAcrossManyPieces) {
  LazyDevice device(random_);
  for (Fill const fill : {Fill::full, Fill::lower, Fill::upper}) {
    Call<float> call = make_call<float>({Op::aat, 333, 333, 2}, random_);
    call.fill = fill;
    call.beta = 2;
    call.c.generate([&] { return random_value<float>(random_); });
    EXPECT_EQ(find_fault(call, result_of(device, call, plenty, {Tiling{200, 200, 2, 2, 0, 2}})),
              "");
  }
}

TEST_F(Pipeline, TakesLessMemoryWhenThereIsLess) {
  LazyDevice device(random_);
  LazyDevice::capacity = 20'000;
  EXPECT_EQ(find_fault(call_, result_of(device, call_, plenty)), "");
}

TEST_F(Pipeline, WithoutMemoryThrowsBeforeWriting) {
  LazyDevice device(random_);
  LazyDevice::capacity = 100;
  Matrix<double> c = call_.c;
  EXPECT_THROW(run(device, device.launcher<double>(), call_.writing_to(c), plenty, {}, nullptr),
               std::bad_alloc);
  EXPECT_TRUE(same_bits(c, call_.c));
  EXPECT_EQ(LazyDevice::in_use, 0U);
}

TEST_F(Pipeline, ATooSmallBudgetIsToldOneThatWorks) {
  LazyDevice device(random_);
  EXPECT_THAT([&] { result_of(device, call_, 500); },
              testing::ThrowsMessage<std::invalid_argument>(
                  testing::HasSubstr("500 bytes is too small for a 70x60x50 product: 2048 would")));
  Call<double> const small = make_call<double>({Op::gemm, 12, 11, 10}, random_);
  EXPECT_EQ(find_fault(small, result_of(device, small, 2048)), "");
}

TEST_F(Pipeline, AProductThatNoBudgetSuitsIsRefused) {
  LazyDevice device(random_);
  constexpr Index k = Index{1} << 45;
  double const one = 1;
  double c = 0;
  Problem<double> const problem{1, {&one, 1, k, 0, 0}, {&one, k, 1, 0, 0}, 0, {&c, 1, 1, 1, 1}, {}};
  EXPECT_THAT([&] { run(device, device.launcher<double>(), problem, plenty, {}, nullptr); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("too large")));
}

TEST_F(Pipeline, KeptMemoryDoesNotChangeAKernelsWorkspace) {
  LazyDevice device(random_);
  Call<double> const small = make_call<double>({Op::gemm, 12, 11, 10}, random_);
  auto const workspace_offered = [&] {
    std::size_t offered = 0;
    Launcher<double> const watching = [&](auto const &tiles, std::size_t workspace) {
      offered = workspace;
      return device.launcher<double>()(tiles, workspace);
    };
    Matrix<double> c = small.c;
    run(device, watching, small.writing_to(c), plenty, {}, nullptr);
    return offered;
  };
  std::size_t const fresh = workspace_offered();
  result_of(device, call_, plenty);
  EXPECT_EQ(workspace_offered(), fresh);
}

TEST_F(Pipeline, KeptMemoryCountsAgainstTheNextBudget) {
  LazyDevice device(random_);
  result_of(device, call_, plenty);
  EXPECT_GT(LazyDevice::in_use, 20'000U);
  result_of(device, call_, 20'000);
  EXPECT_LE(LazyDevice::in_use, 20'000U);
}

TEST_F(Pipeline, MuchMemoryIsNotKept) {
  LazyDevice device(random_);
  Tuning tuning;
  tuning.kept_bytes = 1000;
  result_of(device, call_, plenty, tuning);
  EXPECT_EQ(LazyDevice::in_use, 0U);
}

TEST_F(Pipeline, AFailingKernelLeavesNoWorkBehind) {
  LazyDevice device(random_);
  Launcher<double> const failing = [](auto const &, std::size_t) -> Plan {
    throw std::runtime_error("no");
  };
  Call<double> const call = make_call<double>({Op::gemm, 300, 300, 300}, random_);
  Matrix<double> c = call.c;
  EXPECT_THROW(run(device, failing, call.writing_to(c), plenty, {}, nullptr), std::runtime_error);
  EXPECT_TRUE(device.is_idle());
  EXPECT_TRUE(same_bits(c, call.c));
}

TEST_F(Pipeline, AFailureAfterTheFirstWriteIsNoBadAlloc) {
  LazyDevice device(random_);
  Matrix<double> c = call_.c;
  Launcher<double> const failing_late = [&](auto const &tiles, std::size_t workspace) {
    if (!same_bits(c, call_.c))
      throw std::bad_alloc();
    return device.launcher<double>()(tiles, workspace);
  };
  EXPECT_THROW(run(device, failing_late, call_.writing_to(c), 20'000, {}, nullptr), PartlyWritten);
  EXPECT_TRUE(device.is_idle());
}

} // namespace
} // namespace tilemul::detail::offload
