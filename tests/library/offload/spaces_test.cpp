// offload_gemm and offload_aat on every execution space.

#include <library/offload/spaces.hpp>
#include <library/support/oracle.hpp>

#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

namespace tilemul::test {
namespace {

using detail::offload::Kind;
using detail::offload::Task;

OffloadOptions within(std::size_t budget, Kernel kernel = Kernel::tuned) {
  return {{kernel}, budget};
}

class Offload : public testing::TestWithParam<std::string> {
protected:
  template <class T>
  void expect_right(Call<T> const &call, OffloadOptions const &options = {}) {
    EXPECT_EQ(find_fault(call, offload(GetParam(), call, options)), "");
  }

  template <class T>
  void check_random_calls() {
    for (std::size_t const budget : {0, 30'000, 200'000})
      for (int trial = 0; trial < 10 && !HasFailure(); ++trial)
        expect_right(random_call<T>(random_, 160), within(budget));
  }

  template <class T>
  void expect_rejected(Call<T> const &call, OffloadOptions const &options, char const *text) {
    EXPECT_THAT([&] { offload(GetParam(), call, options); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(text)));
  }

  Random random_{11};
};

TEST_P(Offload, RandomF32CallsAreRight) { check_random_calls<float>(); }
TEST_P(Offload, RandomF64CallsAreRight) { check_random_calls<double>(); }
TEST_P(Offload, RandomI32CallsAreRight) { check_random_calls<std::uint32_t>(); }

TEST_P(Offload, EveryKernelServes) {
  for (Kernel const kernel : {Kernel::naive, Kernel::tiled, Kernel::blocked})
    for (Op const op : {Op::gemm, Op::aat})
      expect_right(make_call<float>({op, 367, 345, 53}, random_), within(200'000, kernel));
}

// A SYCL device on the CPU can read host memory, so right results would not show this.
TEST_P(Offload, KernelsAreHandedOnlyTheSpacesOwnMemory) {
  for (std::size_t const budget : {200'000, 20'000'000})
    for (Op const op : {Op::gemm, Op::aat}) {
      Handed const handed = memory_handed_to_kernels(
          GetParam(), make_call<double>({op, 167, 167, 53}, random_), budget);
      EXPECT_THAT(handed.found, testing::ElementsAre(handed.expected));
    }
}

TEST_P(Offload, SkinnyAndManyChunkedShapesAreRight) {
  expect_right(make_call<float>({Op::gemm, 2, 131072, 3}, random_));
  expect_right(make_call<float>({Op::gemm, 131072, 2, 3}, random_));
  expect_right(make_call<double>({Op::aat, 5, 5, 300'000, true}, random_));
  expect_right(make_call<double>({Op::gemm, 1500, 1400, 2}, random_));
}

TEST_P(Offload, AatIsSymmetricAndRepeatsBitForBit) {
  Call<float> const call = make_call<float>({Op::aat, 167, 167, 129}, random_);
  Matrix<float> const c = offload(GetParam(), call, within(50'000));
  Matrix<float> transposed = c;
  for (Index i = 0; i < c.rows(); ++i)
    for (Index j = 0; j < c.cols(); ++j)
      transposed(i, j) = c(j, i);
  EXPECT_TRUE(same_bits(c, transposed));
  EXPECT_TRUE(same_bits(c, offload(GetParam(), call, within(50'000))));
}

TEST_P(Offload, FollowsTheBlasRules) {
  Call<double> call = make_call<double>({Op::aat, 9, 9, 7}, random_);
  call.a.fill(poison<double>());
  call.alpha = 0;
  expect_right(call);
  call.c.fill(3);
  call.beta = 2;
  call.fill = Fill::upper;
  expect_right(call);

  call = make_call<double>({Op::gemm, 9, 8, 0, false, false, {}, {}, col_major}, random_);
  call.c.fill(3);
  call.beta = 2;
  expect_right(call);
  expect_right(make_call<double>({Op::gemm, 0, 8, 7}, random_));
}

TEST_P(Offload, RejectsBadCallsAndCarriesOn) {
  Call<double> const good = make_call<double>({Op::gemm, 9, 8, 7}, random_);
  Call<double> bad = good;
  bad.mode_a = "T";
  expect_rejected(bad, {}, "inner dimensions differ");
  expect_rejected(good, within(100), "budget of 100 bytes is too small");
  expect_rejected(make_call<std::uint32_t>({Op::gemm, 9, 8, 7}, random_), within(0, Kernel::split),
                  "kernel split cannot run");
  expect_rejected(good, {{Kernel::tiled, Fill::full, 4000}}, "tile");
  expect_right(good);
}

TEST_P(Offload, TheTraceKeepsToBudgetAndDependencies) {
  constexpr std::size_t budget = 400'000;
  constexpr double clock_skew = 1e-3; // between the host and a GPU
  auto const trace = trace_offload(
      GetParam(), make_call<double>({Op::gemm, 300, 280, 260}, random_), within(budget));
  EXPECT_LE(trace.device_bytes, budget);
  for (Kind const kind : {Kind::upload, Kind::kernel, Kind::download})
    EXPECT_GT(busy_seconds(trace, kind), 0) << name(kind);
  for (Task const &task : trace.tasks)
    for (std::size_t const before : task.after)
      EXPECT_LE(trace.tasks[before].end, task.start + clock_skew) << label(task);
}

TEST_P(Offload, SeveralThreadsMayCallAtOnce) {
  Call<float> const call = make_call<float>({Op::gemm, 350, 340, 130}, random_);
  std::vector<Matrix<float>> results(3);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Matrix<float> &result : results)
    threads.emplace_back([&] { result = offload(GetParam(), call, within(400'000)); });
  for (std::thread &thread : threads)
    thread.join();
  for (Matrix<float> const &result : results)
    EXPECT_EQ(find_fault(call, result), "");
}

using OffloadDeathTest = Offload;

/// Exits with 1 if nothing is kept, 2 if it is not reused, and 3 if it is not freed.
void call_twice_and_finalize(std::string const &space, Call<float> const &call) {
  watch_memory();
  offload(space, call, {});
  int const first = allocations();
  if (bytes_held() == 0)
    std::_Exit(1);
  offload(space, call, {});
  if (allocations() != first)
    std::_Exit(2);
  finalize_kokkos();
  std::_Exit(bytes_held() == 0 ? 0 : 3);
}

TEST_P(OffloadDeathTest, MemoryIsReusedAndFreedAtFinalize) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  Call<float> const call = make_call<float>({Op::gemm, 50, 40, 30}, random_);
  EXPECT_EXIT(call_twice_and_finalize(GetParam(), call), testing::ExitedWithCode(0), "");
}

TEST(OffloadDefaults, TakesAnyViewsAndNoSpace) {
  EXPECT_EQ(offload_ones_by_default(), std::pair(8, 12));
}

std::string space_name(testing::TestParamInfo<std::string> const &info) { return info.param; }
INSTANTIATE_TEST_SUITE_P(Spaces, Offload, testing::ValuesIn(space_names()), space_name);
INSTANTIATE_TEST_SUITE_P(Spaces, OffloadDeathTest, testing::ValuesIn(space_names()), space_name);

} // namespace
} // namespace tilemul::test
