#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

Outcome diff(app::Cases const &before, app::Cases const &after, std::string const &flags = "") {
  TemporaryFolder const folder;
  return run_tilemul(arguments("diff " + save(run_of(before), folder / "old.jsonl") + " " +
                               save(run_of(after, "node2"), folder / "new.jsonl") + flags),
                     {"", "export CUDA_VISIBLE_DEVICES="});
}

CaseRecord taking(double seconds, app::Index size = 64, double spread = 0) {
  CaseRecord record = timed("serial", "tuned", size, seconds);
  record.spread = spread;
  return record;
}

CaseRecord with(Status status, app::Index size = 64) {
  CaseRecord record = taking(1, size);
  record.status = status;
  record.reason = "the reason";
  return record;
}

TEST(Diff, ListsEachKindOfChangeWorstFirst) {
  Outcome const result =
      diff({taking(1, 1), taking(1, 2), taking(1, 3), taking(1, 4), taking(1, 5), taking(1, 6)},
           {taking(1.04, 1), taking(0.5, 2), taking(1.5, 3), with(Status::wrong, 4),
            with(Status::skipped, 5), taking(1, 7)});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(lines_of(result.out),
              testing::ElementsAre(
                  HasSubstr("change"), ContainsRegex("^newly wrong +gemm f32 4,.*the reason"),
                  ContainsRegex("^slower +gemm f32 3,.*1.00 s +1.50 s +\\+50.0% +5.0%"),
                  ContainsRegex("^missing +gemm f32 5,.*skipped"),
                  ContainsRegex("^missing +gemm f32 6,"), ContainsRegex("^faster .*-50.0%"),
                  ContainsRegex("^added +gemm f32 7,"), "",
                  "RESULT FAIL same=1 faster=1 slower=1 wrong=1 missing=2 added=1"));
}

TEST(Diff, AllowsForTheToleranceAndTheSpread) {
  EXPECT_EQ(diff({taking(1)}, {taking(1.1)}).exit_code, 1);
  EXPECT_EQ(diff({taking(1)}, {taking(1.1)}, " --tolerance 11").exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {taking(1.01)}, " --tolerance 0.5%").exit_code, 1);
  EXPECT_EQ(diff({taking(1, 64, 0.03)}, {taking(1.1, 64, 0.03)}).exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {taking(1)}, " --tolerance much").exit_code, 2);
}

TEST(Diff, OnlyASlowerOrNewlyFailingCaseIsARegression) {
  EXPECT_EQ(diff({taking(1), taking(1, 8)}, {taking(0.1)}).exit_code, 0);
  EXPECT_EQ(diff({with(Status::wrong)}, {with(Status::wrong)}).exit_code, 0);
  EXPECT_EQ(diff({with(Status::wrong)}, {taking(9)}).exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {with(Status::error)}).exit_code, 1);
  EXPECT_EQ(diff({taking(1)}, {taking(1), with(Status::wrong, 8)}).exit_code, 1);
}

TEST(Diff, TakesTheMedianOfRepeatsButNeverHidesAFailure) {
  EXPECT_EQ(diff({taking(1)}, {taking(9), taking(1), taking(0.9)}).exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {taking(1), with(Status::wrong), taking(1)}).exit_code, 1);
}

TEST(Diff, FilesWithNothingInCommonDoNotPass) {
  CaseRecord threaded = taking(1);
  threaded.what.threads = 2;
  for (app::Cases const &after : {app::Cases{}, {threaded}, {with(Status::skipped)}}) {
    Outcome const result = diff({taking(1)}, after);
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.err, HasSubstr("no case ran in both"));
  }
}

} // namespace
} // namespace tilemul::test
