// The BLAS from wherever a program may call it. Death tests give each case a new process.

#include <blas/interface.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilemul::test {
namespace {

class ProcessDeathTest : public testing::Test {
protected:
  void SetUp() override { testing::GTEST_FLAG(death_test_style) = "threadsafe"; }

  /// Expects `body` to return true, having written what `log` matches.
  static void expect_in_new_process(bool (*body)(), char const *log) {
    auto const run = [&] {
      setenv("TILEMUL_VERBOSE", "1", 1);
      omp_set_num_threads(3);
      std::exit(body() ? 0 : 1);
    };
    EXPECT_EXIT(run(), testing::ExitedWithCode(0), log);
  }
};

bool multiply() { return LargeProduct().comes_out_right(); }

bool multiply_in_child() {
  pid_t const child = fork();
  if (child == 0) {
    alarm(60); // a hang fails the test
    std::_Exit(multiply() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_F(ProcessDeathTest, TheLogGivesRoutineShapeAndPath) {
  expect_in_new_process(multiply,
                        "^tilemul: cblas_dgemm m=530 n=520 k=70 path=[a-z0-9]+ threads=3\n$");
}

TEST_F(ProcessDeathTest, NothingIsWrittenUnasked) {
  expect_in_new_process([] { return unsetenv("TILEMUL_VERBOSE") == 0 && multiply(); }, "^$");
}

TEST_F(ProcessDeathTest, AnUnknownIsaGetsAWarning) {
  expect_in_new_process([] { return setenv("TILEMUL_ISA", "sse9", 1) == 0 && multiply(); },
                        "^tilemul: TILEMUL_ISA is 'sse9'");
}

TEST_F(ProcessDeathTest, SeveralThreadsAtOnce) {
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

TEST_F(ProcessDeathTest, InsideAParallelRegionEachCallerWorksAlone) {
  auto const body = [] {
    int right = 0;
#pragma omp parallel reduction(+ : right)
    right += multiply();
    return right == 3;
  };
  expect_in_new_process(body, "^([^\n]*threads=1\n){3}$");
}

TEST_F(ProcessDeathTest, AForkedChildDoesWithoutItsParentsThreads) {
  expect_in_new_process([] { return multiply() && multiply_in_child() && multiply(); },
                        "threads=3\n.*threads=1\n.*threads=3\n$");
}

TEST_F(ProcessDeathTest, AlsoIfOnlyTheProgramHadUsedThem) {
  auto const body = [] {
    int threads = 0;
#pragma omp parallel reduction(+ : threads)
    ++threads;
    return threads == 3 && multiply_in_child();
  };
  expect_in_new_process(body, "threads=1\n$");
}

TEST_F(ProcessDeathTest, WhileTheProgramExits) {
  auto const body = [] {
    // Registered first, so it runs after whatever the first call registers.
    std::atexit([] { std::_Exit(multiply() ? 0 : 1); });
    return multiply();
  };
  expect_in_new_process(body, "cblas_dgemm.*cblas_dgemm");
}

} // namespace
} // namespace tilemul::test
