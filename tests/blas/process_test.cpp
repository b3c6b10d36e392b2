// The BLAS from wherever a program may call it.

#include <blas/interface.hpp>
#include <blas/new_process.hpp>

#include <atomic>
#include <cfenv>
#include <thread>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace tilemul::test {
namespace {

bool multiply() { return ExactProduct().comes_out_right(); }

TEST(ProcessDeathTest, TheLogGivesRoutineShapeAndPath) {
  expect_in_new_process(multiply,
                        "^tilemul: cblas_dgemm m=530 n=520 k=70 path=[a-z0-9]+ threads=3\n$");
}

TEST(ProcessDeathTest, NothingIsWrittenUnasked) {
  expect_in_new_process([] { return unsetenv("TILEMUL_VERBOSE") == 0 && multiply(); }, "^$");
}

TEST(ProcessDeathTest, AnUnknownIsaGetsAWarning) {
  expect_in_new_process([] { return setenv("TILEMUL_ISA", "sse9", 1) == 0 && multiply(); },
                        "^tilemul: TILEMUL_ISA is 'sse9'");
}

TEST(ProcessDeathTest, SeveralThreadsAtOnce) {
  auto const body = [] {
    std::atomic<int> right{0};
    std::vector<std::thread> callers(4);
    for (std::thread &caller : callers)
      caller = std::thread([&] { right += multiply() + multiply(); });
    for (std::thread &caller : callers)
      caller.join();
    return right == 8;
  };
  expect_in_new_process(body, "cblas_dgemm");
}

TEST(ProcessDeathTest, InsideAParallelRegionEachCallerWorksAlone) {
  auto const body = [] {
    int right = 0;
#pragma omp parallel reduction(+ : right)
    right += multiply();
    return right == 3;
  };
  expect_in_new_process(body, "^([^\n]*threads=1\n){3}$");
}

TEST(ProcessDeathTest, AForkedChildDoesWithoutItsParentsThreads) {
  expect_in_new_process([] { return multiply() && in_forked_child(multiply) && multiply(); },
                        "threads=3\n.*threads=1\n.*threads=3\n$");
}

TEST(ProcessDeathTest, AlsoIfOnlyTheProgramHadUsedThem) {
  auto const body = [] {
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    ++threads;
    return threads == 3 && in_forked_child(multiply);
  };
  expect_in_new_process(body, "threads=1\n$");
}

TEST(ProcessDeathTest, EveryDriverRunsOnASmallStack) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer makes stack frames larger";
#endif
  auto const body = [] {
    static std::vector<ExactProduct> const products{
        ExactProduct(),                                      // packed
        ExactProduct({Op::gemm, 60, 60, 300, false, true}),  // B packed in blocks
        ExactProduct({Op::gemm, 9000, 30, 30, false, true}), // work stealing
        ExactProduct({Op::gemm, 40, 40, 30000, true, true}), // split-k
        ExactProduct({Op::gemm, 4, 4, 30000, false, true})}; // dot products
    return on_a_small_stack([] {
      return std::all_of(products.begin(), products.end(),
                         std::mem_fn(&ExactProduct::comes_out_right));
    });
  };
  expect_in_new_process(body, "^([^\n]*cblas_dgemm[^\n]*\n){5}$");
}

TEST(ProcessDeathTest, EveryThreadRoundsAsTheCallerDoesAndOnlyForTheCall) {
  auto const body = [] {
    bool const at_first = rounds_upward(600, 40); // starts the threads
    std::fesetround(FE_UPWARD);
    bool const when_asked = rounds_upward(600, 40);
    std::fesetround(FE_TONEAREST);
    int left_changed = 0;
#pragma omp parallel reduction(+ : left_changed)
    left_changed += std::fegetround() != FE_TONEAREST ? 1 : 0;
    return !at_first && when_asked && left_changed == 0;
  };
  expect_in_new_process(body, "threads=3\n.*threads=3\n$");
}

TEST(ProcessDeathTest, EveryThreadFlushesToZeroIfTheCallerDoes) {
#ifdef __SSE__
  auto const body = [] {
    bool const keeps = every_product_is(600, 40, 0x1p-1000, 0x1p-60, 0x1p-1060);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    return keeps && every_product_is(600, 40, 0x1p-1000, 0x1p-60, 0);
  };
  expect_in_new_process(body, "threads=3\n.*threads=3\n$");
#else
  GTEST_SKIP() << "this test sets flush-to-zero in x86's way";
#endif
}

TEST(ProcessDeathTest, WhileTheProgramExits) {
  auto const body = [] {
    // Registered first, so it runs after whatever the first call registers.
    std::atexit([] { std::_Exit(multiply() ? 0 : 1); });
    return multiply();
  };
  expect_in_new_process(body, "cblas_dgemm.*cblas_dgemm");
}

} // namespace
} // namespace tilemul::test
