// Placement and tables, on made-up nodes.

#include <app/cluster/placement.hpp>
#include <app/cluster/support.hpp>
#include <app/report/outputs.hpp>
#include <app/report/sections/rank_tables.hpp>

namespace tilemul::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

app::RankInfo member(std::string const &host, std::string const &gpu_uuid,
                     std::string const &core) {
  app::RankInfo one{{}, {core}};
  one.machine.host = host;
  one.machine.gpu = "H100";
  one.machine.gpu_uuid = gpu_uuid;
  return one;
}

TEST(RankInfos, WithPlacesOfTheirOwnGetNoWarning) {
  app::RunRecord const run = app::merge_ranks(
      {member("a", "GPU-1", "0"), member("a", "GPU-2", "1"), member("b", "GPU-3", "0")});
  EXPECT_THAT(run.hosts, ElementsAre("a", "a", "b"));
  EXPECT_THAT(run.warnings, IsEmpty());
}

TEST(RankInfos, ThatShareOrDifferAreNamed) {
  std::vector members{member("a", "GPU-1", "0"), member("a", "GPU-1", "1"),
                      member("b", "GPU-2", "0"), member("b", "GPU-3", "0")};
  for (app::RankInfo &each : members)
    each.machine.warnings = {"all"};
  members[1].machine.warnings.emplace_back("one");
  members[0].machine.gpu = "A100";
  EXPECT_THAT(app::merge_ranks(members).warnings,
              ElementsAre("all", "rank 1 on a: one",
                          HasSubstr("rank 0 on a, rank 1 on a share GPU-1"),
                          HasSubstr("rank 2 on b, rank 3 on b share a core"),
                          "rank 0 on a: A100, where others have H100"));
}

/// Five ranks, at 1000, 500, 800, 2000 and 1250 GFLOP/s, of which the fourth is wrong.
app::Run five_ranks() {
  app::Run run = run_of({});
  for (double const milliseconds : {2.0, 4.0, 2.5, 1.0, 1.6}) {
    CaseRecord &record = run.cases.emplace_back(timed("cuda", "tuned", 1000, milliseconds / 1000));
    record.rank = static_cast<int>(run.cases.size()) - 1;
    record.host = run.record.hosts.emplace_back("n" + std::to_string(record.rank));
    record.gpu_uuid = "GPU-" + record.host;
  }
  run.cases[3].status = Status::wrong;
  run.cases[3].reason = "off";
  return run;
}

TEST(Screening, LeavesAWrongRankOutOfTheRates) {
  app::Run const run = five_ranks();
  app::Table const table = app::screening_table(app::select_all(run.cases));
  EXPECT_THAT(table.rows.at(0), ElementsAre("cuda", "tuned", testing::_, "4/5", "500", "900",
                                            "1250", "", "rank 1 on n1"));
  EXPECT_THAT(table.notes, ElementsAre("slow: rank 1 on n1 (GPU-n1): cuda tuned: 55% of the median",
                                       "slow: rank 2 on n2 (GPU-n2): cuda tuned: 88% of the median",
                                       "wrong: rank 3 on n3 (GPU-n3): cuda tuned: off"));
}

TEST(Screening, ReportsChartATypicalRank) {
  std::string const page = app::render({five_ranks()}, app::ResultsFormat::markdown);
  EXPECT_THAT(page, HasSubstr("FAIL: 1 wrong"));
  EXPECT_THAT(page, ContainsRegex("Fastest[^\n]* 800 GFLOP/s"));
  EXPECT_THAT(page, HasSubstr("55% of the median"));
}

TEST(Screening, CountsCorruptionInASoakThatWasKilled) {
  app::Run killed = run_of({});
  killed.samples = {{"n7", 3, "", 10, 900, 50, 2, "off", {}}};
  app::Run const healthy = run_of({timed("serial", "tuned", 100, 1)});
  EXPECT_THAT(app::render({healthy, killed}, app::ResultsFormat::markdown),
              HasSubstr("FAIL: 1 wrong"));
}

TEST(Screening, NamesAThrottledGpu) {
  app::Samples samples(2, {"n7", 3, "GPU-hot", 10, 900, 50, 0, "", {1980, 650, 70, {}}});
  samples[1].gflops = 600;
  samples[1].telemetry = {1200, 400, 88, {"thermal"}};
  app::Table const table = app::soak_table(samples, "GFLOP/s");
  EXPECT_THAT(table.rows.at(0), ElementsAre("3", "n7", "GPU-hot", "100", "0", "900", "600", "600",
                                            "1200", "650", "88"));
  EXPECT_THAT(table.notes,
              ElementsAre("throttled: rank 3 on n7 (GPU-hot): in 1 of 2 intervals: thermal"));
  app::Run run = run_of({});
  run.samples = app::parse_lines(app::json_line(samples[0]) + app::json_line(samples[1])).samples;
  EXPECT_THAT(
      app::render({run}, app::ResultsFormat::html),
      testing::AllOf(HasSubstr("GPU temperature"), HasSubstr("1200 MHz"), HasSubstr("thermal")));
}

} // namespace
} // namespace tilemul::test
