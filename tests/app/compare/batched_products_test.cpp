// compare --batch, as a user runs it.

#include <app/compare/support.hpp>
#include <app/results/jsonl.hpp>

namespace tilemul::test {
namespace {

using testing::EndsWith;
using testing::MatchesRegex;

std::string const small = "--op gemm --size 3x4x5 --backend serial ";

TEST(BatchedProducts, AreValidatedOnEveryBackendAndKernel) {
  for (std::string const flags :
       {"--type f32,i32 --layout row,interleaved --op gemm,aat --init random,constant",
        "--type f64 --layout col,mixed,strided --op gemm --trans TN --alpha -3 --beta 2",
        "--type cf32 --layout interleaved --op gemm,aat,aah --trans NC,CT",
        "--type cf64 --layout row --op aah --trans CN --beta 0.5"}) {
    Compared const result = compare("--size 5x5x3 --batch 37 " + flags);
    EXPECT_THAT(result.last_line, MatchesRegex("RESULT PASS .* skipped=0")) << flags << result.out;
  }
}

TEST(BatchedProducts, CountEveryMatrixAndMakeFormat2) {
  Compared const result = compare(small + "--kernel naive --batch 1,10:100:x10");
  EXPECT_EQ(result.run.record.format, 2);
  ASSERT_EQ(result.run.cases.size(), 3);
  app::Index count = 1;
  for (CaseRecord const &record : result.run.cases) {
    EXPECT_EQ(record.what.input.batch, count);
    EXPECT_NEAR(*record.gflops * *record.seconds * 1e9, 120 * count, 1e-6);
    EXPECT_EQ(record.writes, 12 * count);
    EXPECT_THAT(result.out, ContainsRegex("BEST .* batch=" + std::to_string(count) + "[ \n]"));
    count *= 10;
  }
}

TEST(BatchedProducts, CallTheBaselineALoop) {
  Compared const result =
      compare(small + "--kernel kokkosblas,tuned --batch 9 --layout row,interleaved");
  ASSERT_EQ(result.run.cases.size(), 4);
  EXPECT_THAT(result.run.cases[0].path, EndsWith(" loop"));
  EXPECT_EQ(result.run.cases[2].path, "native loop");
  EXPECT_THAT(result.out, ContainsRegex("tuned [^\n]*x loop"));
  EXPECT_THAT(result.out, HasSubstr("The baseline calls KokkosBlas::gemm"));
}

TEST(BatchedProducts, SkipALoopThatWouldPassTheCaseLimit) {
  Compared const result = compare("--op gemm --size 1 --batch 3000000 --kernel kokkosblas "
                                  "--layout interleaved --case-limit 0.05 --backend serial");
  EXPECT_THAT(result.run.cases.at(0).reason, HasSubstr("predicted to pass --case-limit 0.05"));
}

TEST(BatchedProducts, AreRefusedIfTheyDoNotFitInMemory) {
  Compared const result = compare("--op gemm --size 1000 --batch 2000000000");
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, ContainsRegex("batch 2000000000 needs .* memory"));
}

TEST(BatchedProducts, AreToldApartByResumeDiffAndCsv) {
  TemporaryFolder const folder;
  std::string const results = folder / "r.jsonl";
  std::string const job = small + "--kernel naive --repeat 1 --resume -o " + results;
  run_tilemul(arguments(job));
  std::string const single = read_file(results);
  EXPECT_THAT(single, Not(HasSubstr(R"("batch")")));
  write_file(folder / "single.jsonl", single);

  run_tilemul(arguments(job + " --batch 1"));
  Outcome const last = run_tilemul(arguments(job + " --batch 1,2 -o " + folder / "r.csv"));
  EXPECT_THAT(last.err, HasSubstr("2 cases taken"));
  EXPECT_EQ(app::read_runs({results}).front().cases.size(), 3);
  EXPECT_THAT(lines_of(read_file(folder / "r.csv")),
              testing::ElementsAre(HasSubstr(",alpha,beta,batch,"), HasSubstr(",random,1,0,0,"),
                                   HasSubstr(",random,1,0,1,"), HasSubstr(",random,1,0,2,")));
  EXPECT_THAT(run_tilemul({"diff", folder / "single.jsonl", results}).out, HasSubstr(" added=2 "));
}

} // namespace
} // namespace tilemul::test
