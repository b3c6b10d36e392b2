// The BLAS from wherever a program may call it.

#include <blas/interface.hpp>
#include <blas/new_process.hpp>

#include <atomic>
#include <thread>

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
