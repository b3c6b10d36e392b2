// Which cases the flags stand for, and what their records hold.

#include <app/compare/support.hpp>

#include <fmt/core.h>

namespace tilemul::test {
namespace {

using testing::ElementsAre;

std::string const one_kernel = "--op gemm --kernel tuned --backend serial ";

template <class Field>
std::vector<std::string> each(Compared const &result, Field const &field) {
  std::vector<std::string> values;
  for (CaseRecord const &record : result.run.cases)
    values.push_back(field(record));
  return values;
}

TEST(Sweep, ComplexProductsPassInEveryModeAndCountEightOperations) {
  Compared const result =
      compare("--type cf32,cf64 --op gemm,aat,aah --trans NN,TC,CN --layout row,mixed "
              "--kernel tuned,kokkosblas --size 23x23x17 --alpha 2 --beta -3");
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_EQ(result.run.cases.size(), 72 * built_backends().size());
  for (CaseRecord const &record : result.run.cases)
    EXPECT_NEAR(*record.gflops * *record.seconds * 1e9, 8 * 23 * 23 * 17, 1);
}

TEST(Sweep, ByDefaultRunsBothOperationsAndEveryKernelOnEveryBackend) {
  Outcome const result = run_tilemul(arguments("--size 24 --repeat 2"));
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(lines_of(result.out).back(),
              testing::MatchesRegex("RESULT PASS ok=[0-9]+ wrong=0 error=0 skipped=0"));
  for (std::string const &backend : built_backends())
    for (std::string const kernel : {"naive", "tiled", "blocked", "tuned", "kokkosblas"})
      for (std::string const op : {"gemm", "aat"})
        EXPECT_THAT(result.err,
                    ContainsRegex(fmt::format("\\] {} f32 24, row NN: {}( x[0-9]+)? {}\n", op,
                                              backend, kernel)));
  EXPECT_THAT(result.out, ContainsRegex("time .*GFLOP/s +of ceiling +vs KokkosBlas .*verdict"));
  EXPECT_THAT(result.out + result.err, Not(HasSubstr("\033"))) << "a bar in a log";
}

TEST(Sweep, EveryTypeLayoutAndTransposePasses) {
  Compared const result = compare("--size 19x19x35,5x1x3 --type F32,f64,I32 --trans nn,NT,tn,TT "
                                  "--layout ROW,col,mixed,strided --kernel blocked,kokkosblas",
                                  "export OMP_NUM_THREADS=1");
  EXPECT_EQ(result.exit_code, 0) << result.out;
  // 5x1x3 has no A·Aᵀ.
  EXPECT_EQ(result.run.cases.size(), built_backends().size() * 3 * 3 * 4 * 4 * 2);
}

TEST(Sweep, ReadsEveryFormOfSizeAndRunsARepeatOnce) {
  Compared const result = compare(one_kernel + "--size 3X4x5,2:9:x2,10:30:+10 --size 8");
  EXPECT_THAT(each(result, [](auto const &record) { return to_string(record.what.input.shape); }),
              ElementsAre("3x4x5", "2", "4", "8", "10", "20", "30"));
}

TEST(Sweep, ThreadsTilesAndBlocksMultiplyOnlyTheCasesThatHeedThem) {
  if (!has_backend("openmp"))
    GTEST_SKIP() << "the build has no OpenMP";
  auto const where = [](auto const &record) { return describe_backend(record.what); };
  EXPECT_THAT(each(compare(one_kernel + "--size 9 --backend openmp --threads 1,3"), where),
              ElementsAre("openmp x1", "openmp x3", "serial"));
  EXPECT_THAT(each(compare(one_kernel + "--size 9 --backend openmp --kokkos-num-threads=3"), where),
              ElementsAre("openmp x3", "serial"));

  Compared const result =
      compare(one_kernel + "--size 40 --kernel tiled,blocked --tile 16,32 --block 1x1,4x4");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(each(result, [](auto const &record) { return record.plan + record.reason; }),
              ElementsAre(testing::_, "tiled, tile 16", "tiled, tile 32",
                          "blocked, tile 16, block 1x1", "blocked, tile 16, block 4x4",
                          HasSubstr("no tile 32 with block 1x1"), "blocked, tile 32, block 4x4"));
}

TEST(Sweep, RecordsHoldTogether) {
  Compared const result = compare(one_kernel + "--size 130x140x150 --repeat 7 --label nightly",
                                  "export SLURM_JOB_ID=4711 SLURM_PROCID=3");
  app::RunRecord const &run = result.run.record;
  EXPECT_EQ(run.label, "nightly");
  EXPECT_EQ(run.slurm_job, "4711");
  EXPECT_THAT(run.command, HasSubstr("tilemul compare --op gemm"));
  for (std::string const &field : {run.version, run.started, run.compiler, run.cpu, run.isa})
    EXPECT_NE(field, "");
  CaseRecord const &record = result.run.cases.at(0);
  EXPECT_EQ(record.repeats, 7);
  EXPECT_EQ(record.path, run.isa);
  EXPECT_EQ(record.host, run.host);
  EXPECT_EQ(record.rank, 3);
  EXPECT_LE(record.seconds_min, record.seconds);
  EXPECT_DOUBLE_EQ(*record.gflops, 2.0 * 130 * 140 * 150 / *record.seconds / 1e9);
  EXPECT_TRUE(record.error_ratio > 0 && record.error_ratio <= 1);
  EXPECT_TRUE(record.peak_gflops > 0 && record.bandwidth > 0);
}

TEST(Sweep, SkipsWhatDoesNotFitAndRunsTheRest) {
  Compared const result = compare(one_kernel + "--size 8,3000000,16");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(result.last_line, "RESULT PASS ok=2 wrong=0 error=0 skipped=1");
  EXPECT_THAT(result.run.cases.at(1).reason, ContainsRegex("needs .* are available"));
}

TEST(Sweep, SkipsACasePastTheLimitAndGivesItNoTime) {
  std::string const flags = "--op gemm --kernel naive --backend serial --case-limit 1 --size ";
  Compared const result = compare(flags + "8,4000");
  EXPECT_EQ(result.last_line, "RESULT PASS ok=1 wrong=0 error=0 skipped=1");
  EXPECT_THAT(result.out,
              HasSubstr("skipped: serial naive: it is predicted to pass --case-limit 1"));
  EXPECT_FALSE(result.run.cases.at(1).seconds);

  Compared const nothing = compare(flags + "4000");
  EXPECT_EQ(nothing.exit_code, 3);
  EXPECT_EQ(nothing.last_line, "RESULT FAIL ok=0 wrong=0 error=0 skipped=1");
  EXPECT_THAT(nothing.err, HasSubstr("no case completed"));
}

TEST(Sweep, SplitHasALineOfItsOwnWhereItRuns) {
  Compared const result = compare("--op gemm --size 300 --kernel tuned,split");
  EXPECT_EQ(result.exit_code, 0);
  bool const on_hopper = result.run.record.gpu_capability == "9.0";
  for (CaseRecord const &record : result.run.cases) {
    if (record.what.kernel != "split")
      continue;
    if (on_hopper && record.what.backend == "cuda") {
      EXPECT_TRUE(record.passed() && record.max_abs_error > 0);
      EXPECT_EQ(record.fallback_share, 0);
    } else {
      EXPECT_THAT(record.reason, HasSubstr("needs a Hopper GPU"));
    }
  }
}

} // namespace
} // namespace tilemul::test
