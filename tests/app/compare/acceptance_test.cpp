// Requirements, BEST lines, and alpha and beta.

#include <app/compare/support.hpp>
#include <app/results/jsonl.hpp>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::MatchesRegex;
using testing::StartsWith;

std::string const small = "--op gemm --size 40x30x20 --backend serial --kernel naive,tuned ";

TEST(Acceptance, ARunThatFallsShortFailsAndSaysWhere) {
  Compared const result = compare(small + "--require-gflops 1e9");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(result.last_line, "RESULT FAIL ok=2 wrong=0 error=0 skipped=0");
  EXPECT_THAT(result.out, HasSubstr("short: gemm f32 40x30x20, row NN on serial: "));
  EXPECT_EQ(result.run.record.required.gflops, 1e9);
  EXPECT_EQ(compare(small + "--require-peak 100").exit_code, 1);
  EXPECT_EQ(compare(small + "--require-gflops 1e-9 --require-peak 1e-9%").exit_code, 0);
}

TEST(Acceptance, AProblemThatDidNotRunFallsShort) {
  Compared const result = compare(small + "--size 3000000 --require-gflops 1e-9");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("3000000, row NN on serial: no case is valid"));
}

TEST(Acceptance, ResumingJudgesTheEarlierCasesByTheNewRequirement) {
  TemporaryFolder const folder;
  std::string const job = small + "--repeat 1 --resume -o " + folder / "r.jsonl";
  auto const verdict = [&] { return run_tilemul({"report", folder / "r.jsonl"}).out; };
  EXPECT_EQ(run_tilemul(arguments(job)).exit_code, 0);
  EXPECT_EQ(run_tilemul(arguments(job + " --require-gflops 1e9")).exit_code, 1);
  EXPECT_THAT(verdict(), StartsWith("# FAIL"));
  EXPECT_EQ(run_tilemul(arguments(job)).exit_code, 0);
  EXPECT_THAT(verdict(), StartsWith("# PASS"));
}

TEST(Acceptance, SoakTakesAKernelThreadsAndRequirements) {
  std::string const soak = "soak --duration 0.1 --size 40 --quiet --backend serial --kernel ";
  Outcome const slow = run_tilemul(arguments(soak + "tiled --require-gflops 1e9"));
  EXPECT_EQ(slow.exit_code, 1);
  EXPECT_THAT(
      lines_of(slow.out),
      ElementsAre(StartsWith("short: gemm f64 40, row NN on serial: tiled reached"),
                  StartsWith("BEST op=gemm type=f64 m=40 n=40 k=40 backend=serial kernel=tiled "),
                  "RESULT FAIL ok=1 wrong=0 error=0 skipped=0"));
  EXPECT_EQ(run_tilemul(arguments(soak + "naive --require-peak 1e-9")).exit_code, 0);
  EXPECT_EQ(run_tilemul(arguments(soak + "split")).exit_code, 2);
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  EXPECT_THAT(
      run_tilemul(arguments("soak --duration 0.1 --size 40 --backend openmp --threads 3")).out,
      HasSubstr("openmp x3 tuned"));
}

TEST(Acceptance, EveryCaseHasACeilingThatItDoesNotPass) {
  Compared const result = compare("--size 96 --type f32,f64,i32 --repeat 3");
  ASSERT_EQ(result.exit_code, 0) << result.err;
  for (CaseRecord const &record : result.run.cases) {
    if (record.uses_matrix_units()) { // whose own peak is not measured
      EXPECT_GT(record.peak_gflops, 0) << describe(record.what);
      continue;
    }
    EXPECT_GE(record.ceiling, record.gflops) << describe(record.what);
    EXPECT_NE(record.ceiling_of, "");
  }
}

TEST(Acceptance, ThePresetRatesBothTypesAndOperations) {
  Compared const result = compare("--preset acceptance --size 48");
  EXPECT_EQ(result.exit_code, 0);
  std::size_t const backends = std::max<std::size_t>(1, built_backends().size() - 1);
  EXPECT_EQ(occurrences(result.out, "\nBEST "), 4 * backends);
  EXPECT_THAT(result.out, HasSubstr("and its ceiling"));
}

TEST(Scalars, AreValidatedOnEveryKernelAndMakeFormat2) {
  for (std::string const flags :
       {"--type f32,f64,i32 --alpha -3 --beta 2 --init random,constant",
        "--type f32,f64 --alpha 0.1 --layout col,strided", "--type f32,i32 --alpha 0 --beta -1",
        "--type f32,f64 --alpha 0", "--type f64 --beta 1e-3 --transfers"}) {
    Compared const result = compare("--size 37x37x50 --repeat 4 " + flags);
    EXPECT_THAT(result.last_line, MatchesRegex("RESULT PASS .* skipped=0")) << flags << result.out;
    EXPECT_EQ(result.run.record.format, 2);
  }
  EXPECT_EQ(compare(small + "--alpha 1 --beta -0").run.record.format, 1);
  EXPECT_THAT(compare(small + "--alpha 2 --beta 0.5").out, HasSubstr(" alpha=2 beta=0.5"));
}

TEST(Scalars, TellCasesApartWhenResuming) {
  TemporaryFolder const folder;
  std::string const job = small + "--repeat 1 --resume -o " + folder / "r.jsonl";
  run_tilemul(arguments(job));
  run_tilemul(arguments(job + " --beta 1"));
  app::Run const run = app::read_runs({folder / "r.jsonl"}).front();
  EXPECT_EQ(run.cases.size(), 4);
  EXPECT_EQ(run.latest().format, 2);
}

TEST(Acceptance, RefusesValuesThatMeanNothing) {
  for (std::string const flags :
       {"--alpha nan", "--alpha 1e30", "--beta x", "--beta 0.5 --type i32", "--require-peak 101",
        "--require-gflops -1"}) {
    Compared const result = compare(small + flags);
    EXPECT_EQ(result.exit_code, 2) << flags;
    EXPECT_THAT(result.err, HasSubstr(arguments(flags)[0] + ": '" + arguments(flags)[1] + "'"));
  }
}

} // namespace
} // namespace tilemul::test
