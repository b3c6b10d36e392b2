// The route to the GPU. In a build without one, a module for the host stands in.

#include <blas/interface.hpp>
#include <blas/new_process.hpp>
#include <blas/own_gpu.hpp>
#include <tilemul/core/config.hpp>

#include <cfenv>
#include <thread>

namespace tilemul::test {
namespace {

/// Large enough for the GPU if the CPU has three threads, which a new thread must ask for itself.
bool multiply() {
  omp_set_num_threads(3);
  return ExactProduct({Op::gemm, 1030, 1024, 1024}).comes_out_right();
}

class GpuDeathTest : public testing::Test {
protected:
  void SetUp() override {
#ifdef TILEMUL_NEEDS_GPU
    if (access("/dev/nvidiactl", F_OK) != 0)
      GTEST_SKIP() << "this machine has no GPU";
#endif
  }
};

TEST(OwnGpuDeathTest, FollowsKokkosThenTheLocalRank) {
  auto const exit_with_gpu = [](char const *rank, char const *chosen) {
    clearenv();
    if (rank != nullptr)
      setenv("SLURM_LOCALID", rank, 1);
    if (chosen != nullptr)
      setenv("KOKKOS_DEVICE_ID", chosen, 1);
    std::_Exit(blas::own_gpu(4));
  };
  EXPECT_EXIT(exit_with_gpu(nullptr, nullptr), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_with_gpu("6", nullptr), testing::ExitedWithCode(2), "");
  EXPECT_EXIT(exit_with_gpu("6", "3"), testing::ExitedWithCode(3), "");
}

TEST_F(GpuDeathTest, TakesLargeProductsOnlyAndSaysNothingElse) {
  expect_in_new_process([] { return multiply() && ExactProduct().comes_out_right(); },
                        "^[^\n]*m=1030[^\n]*device=gpu\n[^\n]*m=530[^\n]*threads=3\n$");
}

TEST_F(GpuDeathTest, AnUnknownKernelOnlyCausesAWarning) {
  expect_in_new_process([] { return setenv("TILEMUL_KERNEL", "fast", 1) == 0 && multiply(); },
                        "TILEMUL_KERNEL is 'fast', not tuned or split.*device=gpu");
}

TEST_F(GpuDeathTest, TheKernelSplitIsUsedWhereItCanRun) {
#ifdef TILEMUL_NEEDS_GPU
  constexpr bool can_run = TILEMUL_CUDA_ARCH == 90;
#else
  constexpr bool can_run = false;
#endif
  auto const body = [] {
    setenv("TILEMUL_KERNEL", "split", 1);
    // Only complex products gain from it at a size that the test can afford.
    int const n = can_run ? 4096 : 1024;
    using Complex = scalars::cf64;
    std::vector<Complex> const a(std::size_t(n) * n, {2, 1});
    std::vector<Complex> c(a.size());
    Complex const one = 1;
    Complex const zero = 0;
    zgemm_("N", "N", &n, &n, &n, &one, a.data(), &n, a.data(), &n, &zero, c.data(), &n);
    return std::all_of(c.begin(), c.end(),
                       [&](Complex x) { return x == Complex(3.0 * n, 4.0 * n); });
  };
  expect_in_new_process(body,
                        can_run ? "^[^\n]*path=residues device=gpu\n$" : "^[^\n]*device=gpu\n$");
}

TEST_F(GpuDeathTest, SyrkKeepsTheOtherTriangleAndAddsToC) {
  auto const body = [] {
    Random random(1);
    Call<double> call = make_call<double>(
        {Op::aat, 1030, 1030, 1024, false, false, col_major, {}, col_major}, random);
    call.a.fill(2);
    call.c.fill(5);
    call.beta = 3;
    call.fill = Fill::upper;
    Matrix<double> expected = call.c;
    for (Index j = 0; j < expected.cols(); ++j)
      for (Index i = 0; i <= j; ++i)
        expected(i, j) = 2 * 2 * 1024 + 3 * 5;
    return same_bits(blas_result(call), expected);
  };
  expect_in_new_process(body, "dsyrk.*device=gpu");
}

TEST_F(GpuDeathTest, ServesThreadsThatComeAndGo) {
  auto const body = [] {
    bool right[2] = {};
    std::thread first([&] { right[0] = multiply(); });
    std::thread second([&] { right[1] = multiply(); });
    first.join();
    second.join();
    return right[0] && right[1] && multiply() && omp_get_max_threads() == 3;
  };
  expect_in_new_process(body, "^([^\n]*device=gpu\n){3}$");
}

TEST_F(GpuDeathTest, StartsFromASmallStack) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer makes stack frames larger";
#endif
  expect_in_new_process([] { return on_a_small_stack(multiply); }, "device=gpu");
}

TEST_F(GpuDeathTest, DirectedRoundingStaysOnTheCpu) {
  expect_in_new_process([] { return std::fesetround(FE_UPWARD) == 0 && rounds_upward(1030, 1024); },
                        "^[^\n]*threads=3\n$");
}

TEST_F(GpuDeathTest, AForkedChildStaysOnTheCpu) {
  expect_in_new_process([] { return multiply() && in_forked_child(multiply) && multiply(); },
                        "device=gpu\n.*threads=1\n.*device=gpu\n$");
}

TEST_F(GpuDeathTest, ACallAfterKokkosHasEndedStaysOnTheCpu) {
  auto const body = [] {
    std::atexit([] { std::_Exit(multiply() ? 0 : 1); });
    return multiply();
  };
  expect_in_new_process(body, "device=gpu\n[^\n]*threads=3\n$");
}

#ifdef TILEMUL_NEEDS_GPU
TEST(NoGpuDeathTest, LargeProductsStayOnTheCpu) {
  expect_in_new_process([] { return setenv("CUDA_VISIBLE_DEVICES", "", 1) == 0 && multiply(); },
                        "^[^\n]*threads=3\n$");
}
#endif

} // namespace
} // namespace tilemul::test
