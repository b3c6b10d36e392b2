#include <app/compare/support.hpp>

namespace tilemul::test {
namespace {

Outcome diff_runs(app::Run const &before, app::Run const &after, std::string const &flags = "") {
  TemporaryFolder const folder;
  return run_tilemul(arguments("diff " + save(before, folder / "old.jsonl") + " " +
                               save(after, folder / "new.jsonl") + flags),
                     {"", "export CUDA_VISIBLE_DEVICES="});
}

Outcome diff(app::Cases const &before, app::Cases const &after, std::string const &flags = "") {
  return diff_runs(run_of(before), run_of(after, "node2"), flags);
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

TEST(Diff, CallsANoisyCaseInconclusive) {
  CaseRecord disturbed = taking(9, 2);
  disturbed.noise = "a reason";
  Outcome const result = diff({taking(1, 1, 3.45), taking(1, 2), taking(1, 3)},
                              {taking(2, 1), disturbed, taking(1, 3)});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out,
              ContainsRegex("inconclusive +gemm f32 1,.*old: its times spread by 345%"));
  EXPECT_THAT(result.out, ContainsRegex("inconclusive +gemm f32 2,.*new: a reason"));
  EXPECT_THAT(result.out, HasSubstr("RESULT PASS same=1 faster=0 slower=0 "));
  EXPECT_THAT(result.err, HasSubstr("2 inconclusive cases"));
}

TEST(Diff, ListsEachKindOfChangeWorstFirst) {
  Outcome const result =
      diff({taking(1, 1), taking(1, 2), taking(1, 3), taking(1, 4), taking(1, 5), taking(1, 6)},
           {taking(1.04, 1), taking(0.5, 2), taking(1.5, 3), with(Status::wrong, 4),
            with(Status::skipped, 5), taking(1, 7)});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(
      lines_of(result.out),
      testing::ElementsAre(
          HasSubstr("change"), ContainsRegex("^newly wrong +gemm f32 4,.*the reason"),
          ContainsRegex("^lost +gemm f32 5,.*skipped"),
          ContainsRegex("^slower +gemm f32 3,.*1.00 s +1.50 s +\\+50.0% +5.0%"),
          ContainsRegex("^missing +gemm f32 6,"), ContainsRegex("^faster .*-50.0%"),
          ContainsRegex("^added +gemm f32 7,"), "",
          "RESULT FAIL same=1 faster=1 slower=1 wrong=1 missing=1 added=1 lost=1 still_wrong=0"));
}

TEST(Diff, AllowsForTheToleranceAndTheSpread) {
  EXPECT_EQ(diff({taking(1)}, {taking(1.1)}).exit_code, 1);
  EXPECT_EQ(diff({taking(1)}, {taking(1.1)}, " --tolerance 11").exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {taking(1.01)}, " --tolerance 0.5%").exit_code, 1);
  EXPECT_EQ(diff({taking(1, 64, 0.03)}, {taking(1.1, 64, 0.03)}).exit_code, 0);
  EXPECT_EQ(diff({taking(1)}, {taking(1)}, " --tolerance much").exit_code, 2);
}

TEST(Diff, OnlyASlowerLostOrNewlyFailingCaseIsARegression) {
  EXPECT_EQ(diff({taking(1)}, {with(Status::skipped)}).exit_code, 1);
  EXPECT_EQ(diff({taking(1), taking(1, 8)}, {taking(1), with(Status::skipped, 8)}).exit_code, 1);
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
  for (app::Cases const &after : {app::Cases{}, {threaded}, {with(Status::skipped, 8)}}) {
    Outcome const result = diff({taking(1)}, after);
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.err, HasSubstr("no case ran in both"));
  }
}

TEST(Diff, FailsIfAKillCostTheNewRunACase) {
  app::Run const whole = run_of({taking(1), taking(1, 8)});
  app::Run part = run_of({taking(1)});
  part.record.planned = 1;
  EXPECT_EQ(diff_runs(whole, part).exit_code, 0);
  part.record.planned = 2;
  Outcome const result = diff_runs(whole, part);
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, ContainsRegex("lost +gemm f32 8,.*incomplete"));
  EXPECT_THAT(result.err, HasSubstr("new.jsonl is incomplete: 1 of 2"));
  EXPECT_EQ(diff_runs(run_of({taking(1)}), part).exit_code, 0);
  EXPECT_EQ(diff_runs(part, whole).exit_code, 0);
}

TEST(Diff, ListsACaseThatFailsInBothApart) {
  for (Status const now : {Status::wrong, Status::error}) {
    Outcome const result = diff({with(Status::wrong)}, {with(now)});
    EXPECT_EQ(result.exit_code, 0);
    EXPECT_THAT(result.out, ContainsRegex("still wrong +gemm f32 64,"));
    EXPECT_THAT(result.out, ContainsRegex("same=0 .* wrong=0 .* still_wrong=1"));
  }
}

TEST(Diff, NamesTheOneRankThatSlowedDown) {
  app::Cases before(3, taking(1));
  for (int const rank : {1, 2})
    before[rank].rank = rank;
  app::Cases after = before;
  after[2].seconds = 2;
  Outcome const result = diff(before, after);
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, ContainsRegex("slower .*rank 2 on node2"));
  EXPECT_THAT(diff({taking(1)}, after).out, HasSubstr("RESULT PASS same=1 "));
}

TEST(Diff, NeverMatchesASoakWithACompare) {
  app::Run soak = run_of({taking(1)});
  soak.record.mode = app::soak_mode;
  EXPECT_EQ(diff_runs(run_of(soak.cases), soak).exit_code, 2);
  EXPECT_EQ(diff_runs(soak, soak).exit_code, 0);
}

TEST(Diff, WarnsOfEachSettingThatDiffers) {
  app::Run other = run_of({taking(1)});
  other.record.cpus = 4;
  other.record.isa = "avx2";
  other.record.blas_core = "Prescott";
  Outcome const result = diff_runs(run_of(other.cases), other);
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(lines_of(result.err), testing::ElementsAre(HasSubstr("cpus: '0' and '4'"),
                                                         HasSubstr("isa"), HasSubstr("blas_core")));
}

} // namespace
} // namespace tilemul::test
