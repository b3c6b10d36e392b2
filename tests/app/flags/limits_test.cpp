// The program under ulimits, and with libraries that cannot go on.

#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

/// OpenBLAS and libgomp report a lack of memory themselves, before they exit.
bool is_from_library(std::string const &line) {
  return line.empty() || line.rfind("OpenBLAS: malloc failed", 0) == 0 ||
         line.rfind("libgomp: Out of memory", 0) == 0;
}

/// Standard error without progress and warnings.
std::vector<std::string> errors_of(Outcome const &outcome) {
  std::vector<std::string> errors;
  for (std::string const &line : lines_of(outcome.err))
    if (line.rfind('[', 0) != 0 && line.rfind("tilemul: warning", 0) != 0 && !is_from_library(line))
      errors.push_back(line);
  return errors;
}

class Ulimit : public testing::Test {
protected:
  void SetUp() override {
    if (run("info", "ulimit -v 4000000").exit_code != 0)
      GTEST_SKIP() << "CUDA and AddressSanitizer cannot start under ulimit -v";
  }

  /// A program that spins is ended by ulimit -t.
  Outcome run(std::string const &line, std::string const &setup) const {
    return run_tilemul(arguments(line),
                       {"1 2\n3 4\n", "cd " + folder.path().string() +
                                          "; export OMP_NUM_THREADS=2; ulimit -t 60; " + setup});
  }

  /// Whether the dynamic loader fails, before any of the program runs.
  bool cannot_load(std::string const &limit) const {
    return run("--version", limit).exit_code == 127;
  }

  TemporaryFolder folder;
};

TEST_F(Ulimit, EveryCommandExits3AndSaysWhyUntilTheLimitIsEnough) {
  save(run_of({timed("serial", "naive", 8, 1)}), folder / "r.jsonl");
  for (std::string const limit : {"ulimit -v ", "ulimit -d "})
    for (char const *line : {"compare --size 160 --repeat 1 --kernel tuned,kokkosblas",
                             "soak --size 160 --duration 0.01", "aat - --verify", "info",
                             "report r.jsonl", "diff r.jsonl r.jsonl", "--version"})
      for (int mib = 20;; mib += 6) { // finer than a thread's stack
        SCOPED_TRACE(limit + std::to_string(mib) + " MiB: " + line);
        ASSERT_LT(mib, 4000);
        Outcome const outcome = run(line, limit + std::to_string(1024 * mib));
        if (outcome.exit_code == 0)
          break;
        if (outcome.exit_code >= 127 && cannot_load(limit + std::to_string(1024 * (mib - 1))))
          continue;
        ASSERT_EQ(outcome.exit_code, 3) << outcome.err;
        ASSERT_THAT(errors_of(outcome), testing::Each(StartsWith("tilemul: ")));
        ASSERT_THAT(errors_of(outcome), Not(testing::IsEmpty()));
      }
}

TEST_F(Ulimit, AnOpenMpThreadThatCannotStartExits3) {
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  Outcome const outcome = run("compare --size 8", "export OMP_STACKSIZE=8G; ulimit -v 4000000");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(errors_of(outcome), ElementsAre(HasSubstr("cannot start a thread: raise ulimit")));
}

TEST_F(Ulimit, AProductNeedsNoThreadForItsProgress) {
  Outcome const outcome =
      run("aat -", "export OMP_NUM_THREADS=1; ulimit -s 8000000 || exit 77; ulimit -v 4000000");
  if (outcome.exit_code == 77)
    GTEST_SKIP() << "ulimit -s cannot be raised";
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "5.0 11.0\n11.0 25.0\n");
}

TEST(FailingLibrary, EndsTheProgramWithOneLineAndExit3) {
  std::string const preload =
      "export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" +
      (build_tree() / "lib/libfailing_blas.so").string();
  std::vector<std::pair<char const *, char const *>> const failures{
      {"mmap", "out of address space"},
      {"exit", "a library ended the program"},
      {"_exit", "a library ended the program"},
      {"throw", "no workspace"}};
  for (auto const &[failure, cause] : failures) {
    Outcome const outcome = run_tilemul(
        arguments("--size 64 --type f64 --backend serial --kernel kokkosblas --repeat 1"),
        {"", "ulimit -t 60; " + preload + " FAILURE=" + failure});
    if (outcome.exit_code == 0 && outcome.out.find("native") != std::string::npos)
      GTEST_SKIP() << "this KokkosBlas calls no BLAS on the host";
    EXPECT_EQ(outcome.exit_code, 3) << failure;
    EXPECT_THAT(errors_of(outcome), ElementsAre(HasSubstr(cause)));
  }
}

} // namespace
} // namespace tilemul::test
