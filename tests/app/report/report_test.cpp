// What a report concludes from made-up results whose answers are known.

#include <app/compare/support.hpp>
#include <app/report/sections/sections.hpp>

namespace tilemul::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> titles(app::Document const &document) {
  std::vector<std::string> all;
  all.reserve(document.sections.size());
  for (app::Section const &section : document.sections)
    all.push_back(section.title);
  return all;
}

app::Section section(std::vector<app::Run> const &runs, std::string const &start) {
  for (app::Section const &candidate : app::compose_report(runs).sections)
    if (candidate.title.rfind(start, 0) == 0)
      return candidate;
  throw std::runtime_error("there is no section " + start);
}

app::Plot plot(app::Cases const &cases, std::string const &title) {
  return std::get<app::Plot>(section({run_of(cases)}, title).charts.at(0).content);
}

TEST(Report, LeavesOutWhatHasNoData) {
  app::Document const document = app::compose_report({run_of({timed("serial", "tuned", 8, 1)})});
  EXPECT_EQ(document.verdict, "PASS: 1 case validated");
  EXPECT_THAT(titles(document),
              ElementsAre("Rate", "Errors", "Machines and commands", "All cases"));
  EXPECT_EQ(app::compose_report({run_of({})}).verdict, "FAIL: no case completed");
}

CaseRecord on_threads(int threads, app::Index size, double seconds) {
  CaseRecord record = timed("openmp", "tuned", size, seconds);
  record.what.threads = threads;
  return record;
}

TEST(Report, OpensWithTheWinnersAndWhereTheyChange) {
  app::Cases const cases{on_threads(1, 8, 1), on_threads(4, 8, 2), on_threads(1, 64, 3),
                         on_threads(4, 64, 1)};
  app::Section const best = app::compose_report({run_of(cases)}).sections.at(0);
  EXPECT_THAT(best.tables.at(0).rows.at(1), ElementsAre("gemm f32 64, row NN", "openmp x4 tuned",
                                                        "0.000524", "3.00x", "openmp x1 tuned"));
  EXPECT_THAT(
      best.tables.at(0).notes,
      ElementsAre("gemm f32, row NN: openmp x1 tuned wins from 8, openmp x4 tuned from 64."));
  app::Series const line = plot(cases, "Rate").series.at(0);
  EXPECT_EQ(line.points.at(0).y, cases[0].gflops);
  EXPECT_EQ(line.points.at(1).y, cases[3].gflops);
}

TEST(Report, ALeadWithinTheSpreadIsATieAndChangesNoWinner) {
  app::Cases cases{on_threads(1, 8, 1), on_threads(4, 8, 2), on_threads(1, 64, 1.02),
                   on_threads(4, 64, 1)};
  cases[2].spread = 0.03;
  app::Table const table = section({run_of(cases)}, "Which is best").tables.at(0);
  EXPECT_THAT(table.rows.at(1), testing::Contains("tie"));
  EXPECT_THAT(table.notes, testing::IsEmpty());
}

TEST(Report, GivesANoisyCaseNoHeadline) {
  app::Run run = run_of({timed("serial", "naive", 8, 1), timed("serial", "tuned", 8, 0.1)});
  run.cases[1].noise = "a reason";
  EXPECT_THAT(app::compose_report({run}).remarks, ElementsAre(HasSubstr("Noisy")));
  EXPECT_THAT(section({run}, "Which is best").tables.at(0).rows.at(0),
              testing::Contains("none: too noisy"));
  EXPECT_THAT(section({run}, "Noisy").tables.at(0).rows.at(0), testing::Contains("a reason"));
}

TEST(Report, SaysWhenNoiseMayHaveHiddenTheWinner) {
  app::Run run = run_of({on_threads(1, 8, 1), on_threads(4, 8, 30)});
  run.cases[1].noise = "a reason";
  EXPECT_THAT(section({run}, "Which is best").tables.at(0).notes,
              ElementsAre(HasSubstr("1 noisy case could not be ranked")));
  run.cases[1].seconds_min = 0.3;
  EXPECT_THAT(section({run}, "Which is best").tables.at(0).rows.at(0),
              testing::Contains("none: too noisy"));
}

TEST(Report, HoldsEachRankToTheRequirement) {
  app::Run run = run_of({timed("serial", "tuned", 1000, 1), timed("serial", "tuned", 1000, 4),
                         timed("serial", "naive", 1000, 9)});
  run.record.hosts = {"node1", "node1"};
  run.cases[1].rank = 1;
  run.record.required.gflops = 2;
  EXPECT_EQ(app::compose_report({run}).verdict,
            "FAIL: 3 cases validated; 1 short of the required rate");
  EXPECT_THAT(section({run}, "Short").tables.at(0).rows,
              ElementsAre(ElementsAre(testing::StartsWith("rank 1 on node1: gemm"))));
}

TEST(Report, PlotsASweepOfOneDimension) {
  app::Cases cases(3, timed("serial", "tuned", 8, 1));
  cases[1].what.input.shape.k = 16;
  cases[2].what.input.shape.k = 32;
  EXPECT_EQ(plot(cases, "Rate").x.label, "k (m = 8, n = 8)");
  EXPECT_EQ(section({run_of(cases)}, "Rate").charts.size(), 1);
}

TEST(Report, PlotsTheBytesOfBatchesAgainstTheBandwidth) {
  app::Cases cases(3, timed("serial", "tuned", 10, 1e-6));
  for (int at = 0; at < 3; ++at) {
    cases[at].what.input.batch = 10 << at;
    cases[at].bandwidth = 50;
  }
  app::Plot const chart = plot(cases, "GB/s against the bandwidth");
  EXPECT_EQ(chart.x.label, "batch (size 10)");
  ASSERT_EQ(chart.series.size(), 2);
  EXPECT_DOUBLE_EQ(chart.series[0].points.at(2).y, 48); // 40 times three matrices of 400 bytes
  EXPECT_EQ(chart.series[1].points.at(0).y, 50);
}

TEST(Report, ChartsTheBytesOfASingleProductOnlyIfMemoryBoundsIt) {
  app::Cases cases{timed("serial", "tuned", 10, 1e-6), timed("serial", "tuned", 20, 1e-6)};
  cases[0].what.input.op = cases[1].what.input.op = app::Op::aat;
  cases[0].ceiling_of = app::bandwidth_ceiling;
  app::Section const bytes = section({run_of(cases)}, "GB/s against the bandwidth");
  ASSERT_EQ(bytes.charts.size(), 1);
  EXPECT_DOUBLE_EQ(std::get<app::Bars>(bytes.charts[0].content).bars.at(0).segments.at(0).value,
                   0.8);
}

TEST(Report, ChartsTheLibrariesOfSeveralRuns) {
  std::vector<app::Run> runs(3, run_of({timed("serial", "kokkosblas", 8, 1)}));
  auto const name = [&](int at, char const *blas, char const *version) {
    runs[at].record.blas = runs[at].cases[0].path = blas;
    runs[at].record.blas_version = version;
    runs[at].record.blas_file = "/site/libsci.so.6";
  };
  name(0, "mkl", "Intel(R) oneAPI Math Kernel Library Version 2025.3-Product Build 20251007");
  name(1, "blis", "2.0");
  name(2, "blas", "");
  app::Section const libraries = section(runs, "BLAS");
  std::vector<std::string> names;
  for (app::Bar const &bar : std::get<app::Bars>(libraries.charts.at(0).content).bars)
    names.push_back(bar.name);
  EXPECT_THAT(names, ElementsAre("node1 MKL 2025.3", "node1 BLIS 2.0", "node1 libsci.so.6"));
}

TEST(Report, PutsAWrongCaseFirstAndInNoChart) {
  app::Run run = run_of({timed("serial", "naive", 8, 1), timed("serial", "tuned", 8, 1e-9)});
  run.cases[1].status = Status::wrong;
  app::Document const document = app::compose_report({run});
  EXPECT_THAT(document.verdict, testing::StartsWith("FAIL: 1 wrong"));
  EXPECT_THAT(document.remarks, ElementsAre(HasSubstr("serial naive")));
  EXPECT_EQ(titles(document).at(0), "Failures");
  EXPECT_THAT(to_svg(section({run}, "Rate").charts.at(0)), Not(HasSubstr("tuned")));
}

TEST(Report, NeverJoinsVendorAndNativeRatiosInOneLine) {
  app::Cases cases{timed("cuda", "tuned", 8, 1), timed("cuda", "kokkosblas", 8, 9),
                   timed("cuda", "tuned", 16, 2), timed("cuda", "kokkosblas", 16, 1)};
  cases[1].path = "native";
  app::Plot const ratios = plot(cases, "Ratio");
  EXPECT_EQ(ratios.series.at(0).name, "cuda tuned / native");
  EXPECT_EQ(ratios.series.at(0).points.at(0).y, 9);
  EXPECT_EQ(ratios.series.at(1).name, "cuda tuned / vendor");
  EXPECT_EQ(ratios.series.at(1).points.at(0).y, 0.5);
}

TEST(Report, ScalesOverThreadsAndRanksApart) {
  app::Cases cases(4, timed("openmp", "tuned", 1000, 6));
  cases[0].what.threads = 4;
  cases[0].seconds = 2;
  cases[2].what.ranks = 2;
  cases[3].what.ranks = 8;
  app::Series const threads = plot(cases, "Thread").series.at(0);
  ASSERT_EQ(threads.points.size(), 2);
  EXPECT_EQ(std::pair(threads.points[1].x, threads.points[1].y), std::pair(4.0, 3.0));
  EXPECT_EQ(plot(cases, "Across MPI").series.at(0).points.at(1).x, 8);
}

TEST(Report, DrawsTheRoofFromTheMeasurements) {
  CaseRecord record = timed("serial", "tuned", 600, 1);
  record.peak_gflops = 80;
  record.bandwidth = 10;
  app::Plot const roofline = plot({record}, "Roofline");
  EXPECT_DOUBLE_EQ(roofline.series.at(0).points.at(0).x, 2.0 * 600 / (3 * 4));
  app::Point const ridge = roofline.series.at(1).points.at(1);
  EXPECT_EQ(std::pair(ridge.x, ridge.y), std::pair(8.0, 80.0));
}

TEST(Report, FindsTheSizeFromWhichTheGpuWins) {
  app::Cases cases;
  for (auto const &[size, host, kernel, trip] :
       {std::tuple(10, 1, 2.0, 9), {100, 4, 2.0, 9}, {1000, 50, 3.0, 20}}) {
    cases.push_back(timed("openmp", "tuned", size, host));
    CaseRecord &gpu = cases.emplace_back(timed("cuda", "tuned", size, trip));
    gpu.what.transfers = true;
    gpu.kernel_seconds = kernel;
    gpu.upload_seconds = trip - kernel;
  }
  app::Section const transfers = section({run_of(cases)}, "Transfers");
  EXPECT_THAT(
      transfers.tables.at(0).rows.at(0),
      ElementsAre("gemm f32, row NN", "from 100; it loses at 10", "from 1000; it loses at 100"));
  EXPECT_EQ(std::get<app::Bars>(transfers.charts.at(0).content).bars.at(2).segments.at(1).value,
            85);
  cases.resize(4);
  EXPECT_EQ(section({run_of(cases)}, "Transfers").tables.at(0).rows.at(0).at(2), "not up to 100");
}

TEST(Report, ScoresPortabilityAsAHarmonicMean) {
  app::Run const run = run_of({timed("cuda", "split", 8, 1), timed("cuda", "tuned", 8, 4),
                               timed("cuda", "naive", 8, 5), timed("serial", "tuned", 8, 7)});
  EXPECT_THAT(section({run}, "Performance portability").tables.at(0).rows,
              ElementsAre(ElementsAre("split", "0%", "100%", "0%"),
                          ElementsAre("tuned", "40%", "25%", "100%"),
                          ElementsAre("naive", "", "20%", "")));
}

TEST(Report, ChartsEnergy) {
  CaseRecord record = timed("cuda", "tuned", 1000, 1);
  record.joules = 0.025;
  record.gflop_per_joule = 80;
  EXPECT_THAT(to_svg(section({run_of({record})}, "Energy").charts.at(0)),
              HasSubstr("80.0 GFLOP/J, 0.0250 J a product"));
}

TEST(Report, JoinsPartsOfOneSweepAndKeepsOtherRunsApart) {
  app::Run const small = run_of({timed("serial", "tuned", 8, 1)});
  app::Run const large = run_of({timed("serial", "tuned", 16, 1)});
  app::Chart const joined = section({small, large}, "Rate").charts.at(0);
  EXPECT_EQ(std::get<app::Plot>(joined.content).series.at(0).points.size(), 2);

  std::vector<app::Run> runs{small, small, run_of(small.cases, "node2")};
  runs[0].record.started = "Monday";
  runs[1].record.started = "Friday";
  app::Chart const apart = section(runs, "Runs side by side").charts.at(0);
  std::vector<std::string> names;
  for (app::Bar const &bar : std::get<app::Bars>(apart.content).bars)
    names.push_back(bar.name);
  EXPECT_THAT(names, ElementsAre("serial tuned, node1 Monday", "serial tuned, node1 Friday",
                                 "serial tuned, node2"));
}

TEST(Report, TheRepeatsOfASplitSweepAreJoinedInOrder) {
  std::vector<app::Run> runs;
  for (int const night : {1, 2, 3})
    for (app::Index const size : {32, 8, 16})
      runs.push_back(run_of({timed("serial", "tuned", size, night)}));
  app::RunGroups const groups = app::merge_runs(runs);
  ASSERT_EQ(groups.size(), 3);
  for (std::size_t night = 0; night < 3; ++night)
    EXPECT_THAT(groups[night].runs,
                ElementsAre(&runs[3 * night], &runs[3 * night + 1], &runs[3 * night + 2]));
  app::Chart const chart = section(runs, "Rate").charts.at(0);
  std::vector<double> sizes;
  for (app::Point const &point : std::get<app::Plot>(chart.content).series.at(0).points)
    sizes.push_back(point.x);
  EXPECT_THAT(sizes, ElementsAre(8, 16, 32));
}

TEST(Report, KeepsOtherModesAndSettingsOutOfARatio) {
  app::Run const baseline = run_of({timed("serial", "kokkosblas", 8, 2)});
  std::vector<app::Run> others(6, run_of({timed("serial", "tuned", 8, 1)}));
  others[1].record.mode = app::soak_mode;
  others[2].record.cpus = 4;
  others[3].record.blas_threads = 4;
  others[4].record.cuda = others[5].record.cublas = "13";
  for (std::size_t at = 0; at < others.size(); ++at)
    EXPECT_EQ(occurrences(to_markdown(app::compose_report({baseline, others[at]})), "2.00x") > 0,
              at == 0)
        << at;
}

TEST(Report, RepeatsTheWarningsOfAResumption) {
  app::Run run = run_of({timed("serial", "tuned", 8, 1)});
  run.resumptions.emplace_back().warnings = {"later"};
  EXPECT_THAT(app::compose_report({run}).remarks, testing::Contains("Warning: later"));
}

TEST(Report, SaysThatTheBaselineOfAatIsAFullGemm) {
  app::Run run = run_of({timed("serial", "tuned", 8, 1), timed("serial", "kokkosblas", 8, 2)});
  EXPECT_THAT(to_markdown(app::compose_report({run})), Not(HasSubstr("syrk")));
  for (CaseRecord &record : run.cases)
    record.what.input.op = app::Op::aat;
  auto const note = HasSubstr("no syrk");
  EXPECT_THAT(app::compose_report({run}).remarks, testing::Contains(note));
  EXPECT_THAT(section({run}, "Ratio").introduction, note);
  EXPECT_THAT(section({run}, "All cases").tables.at(0).notes, ElementsAre(note));
}

TEST(Report, ScoresPortabilityWhereAKernelFailed) {
  app::Cases cases;
  for (app::Index const size : {8, 16})
    for (char const *backend : {"cuda", "serial"})
      for (char const *kernel : {"naive", "tuned"})
        cases.push_back(timed(backend, kernel, size, 1));
  cases.back().status = Status::wrong;
  EXPECT_THAT(section({run_of(cases)}, "Performance portability").tables.at(0).rows.at(1),
              ElementsAre("tuned", "0%", "100%", "0%"));
}

} // namespace
} // namespace tilemul::test
