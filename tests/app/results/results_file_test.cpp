#include <app/compare/support.hpp>
#include <app/report/outputs.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>

#include <cmath>

namespace tilemul::test {
namespace {

using app::ResultsFormat;

std::string const header = R"({"record":"run","format":1})"
                           "\n";
std::string const bare_case =
    R"({"record":"case","op":"aat","backend":"serial","kernel":"tuned","type":"f64",)"
    R"("m":2,"n":2,"k":3,"status":"ok","seconds":1,"gflops":2.4e-8})";

std::vector<app::Run> read(std::string const &content) {
  TemporaryFolder const folder;
  write_file(folder / "r.jsonl", content);
  return app::read_runs({folder / "r.jsonl"});
}

std::string complaint_about(std::string const &content) {
  try {
    read(content);
  } catch (app::InputError const &error) {
    return error.what();
  }
  return "none";
}

std::string replaced(std::string text, std::string const &part, std::string const &by) {
  return text.replace(text.find(part), part.size(), by);
}

TEST(ResultsFile, EachFormatStaysReadableAndLosesNoField) {
  std::string const fixture = read_file(build_tree() / "lib/fixtures/format1.jsonl") +
                              read_file(build_tree() / "lib/fixtures/format2.jsonl");
  std::vector<std::string> const before = lines_of(fixture);
  std::vector<std::string> const after = lines_of(app::render(read(fixture), ResultsFormat::jsonl));
  ASSERT_GT(before.size(), 4);
  ASSERT_EQ(after.size(), before.size());
  for (std::size_t at = 0; at < before.size(); ++at)
    for (std::string const &piece : app::split(before[at].substr(0, before[at].size() - 1), ','))
      EXPECT_THAT(after[at], HasSubstr(piece));
}

TEST(ResultsFile, ToleratesWhatALaterVersionMayAdd) {
  std::vector<app::Run> const runs =
      read(header + R"({"record":"novelty"})" + "\r\n\n" + replaced(bare_case, "{", R"({"x":[],)"));
  EXPECT_EQ(describe(runs.at(0).cases.at(0).what), "aat f64 2x2x3, row NN: serial tuned");
}

TEST(ResultsFile, LeavesOutCasesOfAnUnknownTypeOrOperation) {
  std::string const known = bare_case + "\n";
  std::string const novel = replaced(known, "f64", "f8");
  testing::internal::CaptureStderr();
  app::Run const run = read(replaced(header, "}", R"(,"planned":4})") + novel + known + novel +
                            replaced(known, "aat", "trsm"))
                           .at(0);
  std::string const warnings = testing::internal::GetCapturedStderr();
  EXPECT_EQ(run.cases.size(), 1);
  EXPECT_EQ(run.unfinished(), 0);
  EXPECT_THAT(warnings, HasSubstr(R"(the type "f8", so it leaves out 2 cases)"));
  EXPECT_THAT(warnings, HasSubstr(R"(the op "trsm", so it leaves out 1 case)"));
}

TEST(ResultsFile, JoinedFilesAreSeveralRuns) {
  EXPECT_EQ(read(header + bare_case + "\n" + header + bare_case + "\n").size(), 2);
}

TEST(ResultsFile, SurvivesACutAtAnyByteOfItsLastLine) {
  std::string const whole = header + bare_case + "\n";
  testing::internal::CaptureStderr();
  for (std::size_t cut = 1; cut < bare_case.size(); ++cut)
    EXPECT_EQ(read(whole + bare_case.substr(0, cut)).at(0).cases.size(), 1);
  EXPECT_EQ(occurrences(testing::internal::GetCapturedStderr(), "r.jsonl:3: the last line is torn"),
            bare_case.size() - 1);
}

TEST(ResultsFile, NamesTheLineAndTheCauseOfDamage) {
  EXPECT_THAT(complaint_about(R"({"record":"run","format":3,"seed":"new"})"),
              HasSubstr("r.jsonl:1: format 3 is newer"));
  EXPECT_THAT(complaint_about(""), HasSubstr("holds no results"));
  EXPECT_THAT(complaint_about("op,backend\n"), HasSubstr(":1: this is not a record"));
  EXPECT_THAT(complaint_about(bare_case), HasSubstr(":1: this is not a record"));
  EXPECT_THAT(complaint_about(header + "{\"rec\n" + bare_case), HasSubstr(":2: this is not"));
  std::vector<std::array<char const *, 3>> const edits{
      {R"("ok")", R"("fine")", R"(:2: "status" cannot be "fine")"},
      {R"("f64")", "64", R"("type" cannot be 64)"},
      {R"("m":2)", R"("m":-2)", R"("m" cannot be -2)"},
      {R"("m":2)", R"("m":0)", "a size of 0"},
      {R"("m":2,)", "", R"(has no "m")"},
      {R"("seconds":1)", R"("seconds":"1")", R"("seconds" cannot be "1")"},
      {R"("seconds":1)", R"("seconds":null)", R"(no "seconds")"}};
  for (auto const &[part, by, cause] : edits)
    EXPECT_THAT(complaint_about(header + replaced(bare_case, part, by)), HasSubstr(cause));
}

TEST(ResultsFile, JsonHasNoBareNanAndNoInvalidUtf8) {
  app::Run run = run_of({timed("serial", "naive", 8, 1)}, "h\xff\"\n");
  run.cases[0].status = Status::wrong;
  run.cases[0].max_abs_error = NAN;
  run.cases[0].error_ratio = INFINITY;
  std::string const text = app::render({run}, ResultsFormat::jsonl);
  EXPECT_THAT(text, HasSubstr(R"("max_abs_error":null,"error_ratio":null)"));
  EXPECT_EQ(read(text).at(0).record.host, "h\uFFFD\"\n");
}

TEST(ResultsFile, CsvKeepsEveryColumnInEveryRow) {
  app::Run run = run_of({CaseRecord(), timed("cuda", "tuned", 8, 1)});
  run.cases[1].joules = 2.5;
  std::vector<std::string> const lines = lines_of(app::render({run}, ResultsFormat::csv));
  ASSERT_EQ(lines.size(), 3);
  std::vector<std::string> const names = app::split(lines[0], ',');
  std::size_t const joules = std::find(names.begin(), names.end(), "joules") - names.begin();
  EXPECT_THAT(lines[0], testing::StartsWith("op,backend,kernel,type,m,n,k,layout,trans,threads,"));
  EXPECT_EQ(app::split(lines[1], ',').size(), names.size());
  EXPECT_EQ(app::split(lines[1], ',').at(joules), "");
  EXPECT_EQ(app::split(lines[2], ',').at(joules), "2.5");
}

TEST(ResultsFile, CsvTextIsNeverAFormula) {
  std::vector<std::pair<char const *, char const *>> const cells{
      {"=1+1", ",'=1+1,"}, {"@SUM(A1)", ",'@SUM(A1),"},      {"-2", ",'-2,"},
      {"\t+3", ",' +3,"},  {"a,\"b\"\n", R"(,"a,""b"" ",)"}, {"a;=b", R"(,"a;=b",)"}};
  for (auto const &[text, cell] : cells) {
    app::Run run = run_of({timed("serial", "naive", 8, 1)}, text);
    run.record.label = text;
    std::string const csv = app::render({run}, ResultsFormat::csv);
    EXPECT_EQ(occurrences(csv, cell), 2) << csv;
  }
}

TEST(ResultsFile, GoesOnWithAFileThatWasJoinedToATornOne) {
  std::string const whole = header + bare_case + "\n";
  testing::internal::CaptureStderr();
  for (std::size_t cut = 1; cut <= bare_case.size(); ++cut) {
    std::string joined = whole + bare_case.substr(0, cut);
    std::vector<app::Run> const runs = read(joined.append(whole));
    EXPECT_EQ(runs.at(0).cases.size(), cut < bare_case.size() ? 1 : 2);
    EXPECT_EQ(runs.at(1).cases.size(), 1);
  }
  EXPECT_EQ(
      occurrences(testing::internal::GetCapturedStderr(), ":3: the last line of a run is torn"),
      bare_case.size() - 1);
  EXPECT_THAT(complaint_about("notes" + whole), HasSubstr(":1: this is not a record"));
}

TEST(ResultsFile, ARunThatNamesNoModeOrPlanIsACompleteCompare) {
  app::Run const run = read(header + bare_case).at(0);
  EXPECT_EQ(run.record.mode, "compare");
  EXPECT_EQ(run.unfinished(), 0);
}

TEST(ResultsFile, OpensUpToEachLimitAndNamesItBeyond) {
  auto const run_with = [](std::string const &fields) {
    return R"({"record":"run",)" + fields + R"(,"format":1})" + "\n" + bare_case;
  };
  auto const nested = [&](int levels) { // with the record's own
    return run_with(R"("x":)" + std::string(levels - 1, '[') + std::string(levels - 1, ']'));
  };
  auto const with_keys = [&](int keys) {
    std::string fields = R"("x":0)";
    for (int key = 3; key < keys; ++key)
      fields += ",\"" + std::to_string(key) + "\":0";
    return run_with(fields);
  };
  auto const of_length = [&](std::size_t bytes) {
    std::size_t const rest = run_with(R"("x":"")").find('\n');
    return run_with(R"("x":")" + std::string(bytes - rest, 'a') + '"');
  };
  for (std::string const &file : {nested(64), with_keys(1000), of_length(64 << 20)})
    EXPECT_EQ(read(file).at(0).cases.size(), 1);
  for (int const levels : {65, 300'000})
    EXPECT_THAT(complaint_about(nested(levels)), HasSubstr(":1: the line is nested deeper"));
  for (int const keys : {1001, 300'000})
    EXPECT_THAT(complaint_about(with_keys(keys)), HasSubstr(":1: the line has more keys"));
  EXPECT_THAT(complaint_about(of_length((64 << 20) + 1)), HasSubstr(":1: the line is longer"));
  EXPECT_THAT(complaint_about(header + std::string(100, '[')), HasSubstr(":2: the line is nested"));
}

TEST(ResultsFile, TextAndListsCountTowardsNoLimit) {
  app::Run run = run_of({timed("serial", "naive", 8, 1)});
  for (int repeat = 0; repeat < 2000; ++repeat)
    run.record.label += R"([{":\)";
  run.record.command =
      std::string(6 << 20, '\x01'); // the longest on Linux, with the longest escape
  run.record.hosts.assign(200'000, "node123456.cluster.example");
  app::RunRecord const saved = read(app::render({run}, ResultsFormat::jsonl)).at(0).record;
  EXPECT_EQ(saved.label, run.record.label);
  EXPECT_TRUE(saved.command == run.record.command && saved.hosts == run.record.hosts);
}

TEST(ResultsFile, EachResumptionReplacesTheCasesOfItsOwnRunOnly) {
  std::string const resumption = replaced(header, "}", R"(,"resumed":true})");
  std::string const first = bare_case + "\n";
  std::string const second = replaced(first, "tuned", "naive");
  std::string const retry = replaced(second, R"("seconds":1)", R"("seconds":7)");
  std::vector<app::Run> const runs = read(header + first + resumption + second + resumption +
                                          retry + header + second + resumption + retry + first);
  ASSERT_EQ(runs.at(0).cases.size(), 2);
  EXPECT_EQ(runs[0].cases[1].seconds, 7);
  ASSERT_EQ(runs.at(1).cases.size(), 2);
  EXPECT_EQ(runs[1].cases[0].seconds, 7);
}

} // namespace
} // namespace tilemul::test
