#include <app/compare/support.hpp>
#include <app/report/outputs.hpp>

#include <unistd.h>

#include <cstdlib>

namespace tilemul::test {
namespace {

std::string const markup = R"(<img src=x>|[a](https://b)*c*"&)";

class ReportCommand : public testing::Test {
protected:
  Outcome report(std::string const &line) const {
    return run_tilemul(arguments("report " + line), {"", "export CUDA_VISIBLE_DEVICES="});
  }

  /// A thousand cases, with markup wherever a file has text.
  std::string save_large_run() const {
    app::Run run = run_of({}, markup);
    run.record.label = run.record.command = run.record.cpu = markup;
    run.record.warnings = {markup};
    for (app::Index size = 1; size <= 250; ++size)
      for (std::string const &backend : {std::string("cuda"), markup})
        for (std::string const kernel : {"tuned", "kokkosblas"})
          run.cases.push_back(timed(backend, kernel, size, 1e-6 * size));
    run.cases.back().status = Status::wrong;
    run.cases.back().reason = markup;
    return save(run, folder / "large.jsonl");
  }

  TemporaryFolder folder;
  std::string const fixture = build_tree() / "lib/fixtures/format1.jsonl";
};

TEST_F(ReportCommand, MergesFilesIntoEachFormatAndKeepsTextAsText) {
  std::string const inputs = fixture + " " + save_large_run();
  Outcome const result = report(inputs + " -o " + folder / "r.html" + " -o " + folder / "r.md");
  ASSERT_EQ(result.exit_code, 0) << result.err;
  std::string const html = read_file(folder / "r.html");
  EXPECT_THAT(html, HasSubstr("<h1>FAIL: 1 wrong"));
  EXPECT_THAT(html, HasSubstr("&lt;img src=x&gt;|[a](https://b)*c*&quot;&amp;"));
  for (char const *outside : {"<img", "<script", "<link", "url(", "nan,", "inf,"})
    EXPECT_EQ(occurrences(html, outside), 0) << outside;
  std::string const markdown = read_file(folder / "r.md");
  EXPECT_THAT(markdown, HasSubstr(R"(&lt;img src=x&gt;\|\[a\](https\://b)\*c\*"&amp;)"));
  EXPECT_EQ(occurrences(markdown, "<img") + occurrences(markdown, "[a]"), 0);
  EXPECT_EQ(report(inputs).out, markdown);
}

TEST_F(ReportCommand, ChromiumFindsChartsWithValuesOnHoverAndNoStrayElement) {
  if (!is_installed("chromium"))
    GTEST_SKIP() << "chromium is not installed";
  ASSERT_EQ(report(fixture + " " + save_large_run() + " -o " + folder / "r.html").exit_code, 0);
  std::string const command =
      std::string("chromium --headless --disable-gpu --disable-quic --no-first-run ") +
      "--disable-background-networking --disable-component-update --disable-sync " +
      (geteuid() == 0 ? "--no-sandbox " : "") + "--user-data-dir=" + folder / "profile" +
      " --dump-dom file://" + folder / "r.html" + " 2>/dev/null >" + folder / "dom";
  ASSERT_EQ(std::system(command.c_str()), 0);
  std::string const dom = read_file(folder / "dom");
  EXPECT_EQ(occurrences(dom, "</svg>"), occurrences(read_file(folder / "r.html"), "<svg"));
  EXPECT_GT(occurrences(dom, "</title></path>"), 1000);
  EXPECT_EQ(occurrences(dom, "<img src=\""), 0);
}

TEST_F(ReportCommand, ReadsATornFileAndWarns) {
  std::string const whole = read_file(fixture);
  write_file(folder / "torn.jsonl", whole.substr(0, whole.size() - 20));
  Outcome const reported = report(folder / "torn.jsonl");
  EXPECT_EQ(reported.exit_code, 0);
  EXPECT_THAT(reported.err, HasSubstr("the last line is torn"));
  Outcome const compared = run_tilemul(arguments("diff " + fixture + " " + folder / "torn.jsonl"));
  EXPECT_EQ(compared.exit_code, 1);
  EXPECT_THAT(compared.out, HasSubstr("lost=1"));
  EXPECT_THAT(compared.err, HasSubstr("the last line is torn"));
}

TEST_F(ReportCommand, RefusesBadInputAndWritesNothing) {
  write_file(folder / "new.jsonl", R"({"record":"run","format":7})");
  std::vector<std::pair<std::string, char const *>> const inputs{
      {folder / "new.jsonl", "format 7 is newer"},
      {folder / "absent.jsonl", "No such file"},
      {folder.path(), "Is a directory"}};
  for (auto const &[input, cause] : inputs) {
    Outcome const result = report(input + " -o " + folder / "r.html");
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(lines_of(result.err), testing::ElementsAre(HasSubstr(cause)));
    EXPECT_FALSE(std::filesystem::exists(folder / "r.html"));
  }
  EXPECT_EQ(report(folder / "new.jsonl" + " -o " + folder / "new.jsonl").exit_code, 2);
}

TEST_F(ReportCommand, DiffWarnsOfASettingThatDiffersInAnyRunOfOneMode) {
  std::vector<app::Run> before(3, run_of({timed("serial", "tuned", 8, 1)}));
  std::vector<app::Run> after = before;
  before[2].record.cpu = "old";
  after[2].record.blas = "new";
  after[1].record.mode = app::soak_mode;
  after[1].record.kokkos = "never compared";
  write_file(folder / "a.jsonl", app::render(before, app::ResultsFormat::jsonl));
  write_file(folder / "b.jsonl", app::render(after, app::ResultsFormat::jsonl));
  EXPECT_THAT(
      lines_of(run_tilemul({"diff", folder / "a.jsonl", folder / "b.jsonl"}).err),
      testing::ElementsAre(HasSubstr("blas: '' and 'new'"), HasSubstr("cpu: 'old' and ''")));
}

TEST_F(ReportCommand, RefusesALineThatNeverEnds) {
  Outcome const result = report("/dev/zero");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, HasSubstr("longer than the limit of 64 MiB"));
}

TEST_F(ReportCommand, AFileThatCannotBeFinishedLeavesTheOldOneInPlace) {
  std::string const large = save_large_run();
  std::string const long_label = "compare --size 4 --label " + std::string(5000, 'x');
  for (std::string const &command : {"report " + large, long_label})
    for (char const *name : {"old.html", "old.md", "old.jsonl"}) {
      TemporaryFolder const outputs;
      write_file(outputs / name, "old");
      Outcome const result =
          run_tilemul(arguments(command + " -o " + outputs / name), {"", "ulimit -f 4"});
      EXPECT_EQ(result.exit_code, 3);
      EXPECT_THAT(lines_of(result.err), testing::ElementsAre(HasSubstr("cannot write")));
      EXPECT_EQ(read_file(outputs / name), "old");
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(outputs.path()), {}), 1);
    }
}

TEST_F(ReportCommand, KeepsTheOldPageBesideTheNewOne) {
  write_file(folder / "r.md", "old");
  EXPECT_THAT(report(fixture + " -o " + folder / "r.md").err, HasSubstr("are kept as"));
  EXPECT_EQ(read_file(folder / "r.md.~1~"), "old");
  EXPECT_EQ(read_file(folder / "r.md"), report(fixture).out);
}

} // namespace
} // namespace tilemul::test
